# Model-written and model-labelled, in other styles, after the suggester was finished.
- file: legal.docx
  text: |
    STATEMENT OF WORK
    3.1 The Supplier warrants that not less than eighty-seven percent (87%) of Delivered Hours shall conform to the Specification.
    3.2 The Supplier shall operate ten (10) Capture Stations on a two-shift basis and shall furnish no fewer than 110 Accepted Hours in each calendar week.
    3.3 Temporal misalignment between any two streams shall not exceed 9 ms.
    3.4 Each Station shall be calibrated at intervals not exceeding ten (10) days.
    4.1 The Customer shall pay a fee of USD 47.25 for each Accepted Hour.
    4.2 A non-refundable mobilisation charge of USD 12,000 is due on execution.
    4.3 Undisputed invoices fall due forty-five (45) days from receipt. Late sums bear interest at 1.5% per month.
    5.1 Either party may terminate on 30 days' notice. Liability is capped at USD 250,000.
  answers: {committed_yield: 87, rig_count: 10, shifts: 2, weekly_hours: 110, sync_error: 9, calibration_interval: 10, capture_rate: 47.25, price_basis: Per usable hour, setup_fee: 12000, payment_days: 45}
- file: chat.txt
  text: |
    hey! quick numbers as promised
    price is 35 bucks/hr raw, qa is another $4/hr
    we've got 5 rigs free for you, 1 shift
    last job we binned 14% of the footage (900 hrs total)
    can promise 80% good hours
    cams are 640x480 @ 30fps, 2 cams per rig, arm runs at 20hz
    sync's within 12ms worst case
    trial run = 10 hrs, $500, takes 5 days
  answers: {capture_rate: 35, price_basis: Per raw hour, qa_rate: 4, rig_count: 5, shifts: 1, rejection_rate: 14, rejection_hours: 900, committed_yield: 80, camera_height: 480, camera_rate: 30, camera_count: 2, control_rate: 20, sync_error: 12, pilot_hours: 10, pilot_price: 500, pilot_lead_time: 5, pilot_offered: 'Yes'}
- file: brochure.pdf
  text: |
    Why teams choose us
    Founded in 2021, we operate 140 robots across three continents and have shipped over 50,000 hours to 30 customers. Teams that collect in-house often see 40% of their data rejected.
    What you get
    Sixteen dedicated cells will be reserved for your programme, producing 260 usable hours weekly. Operators spend 65% of each shift recording. Half of our operators have more than 14 months of experience.
    Every episode holds RGB video, depth, joint positions and actions. Frames and joint readings never drift more than 3 ms apart.
    A third party relabelled 2,000 randomly drawn clips and agreed with 96.2% of our labels.
    Investment
    Just $52 for every usable hour, with subtask annotation available for $12 per hour and contact masks for $30 per hour.
  answers: {rig_count: 16, weekly_hours: 260, rig_utilisation: 65, operator_tenure: 14, streams: [RGB video, Depth, Joint states, Actions], sync_error: 3, label_sample: 2000, label_accuracy: 96.2, capture_rate: 52, price_basis: Per usable hour, subtask_rate: 12, mask_rate: 30}
- file: india.eml
  text: |
    Dear Sir/Madam,

    Kindly find our best quotation. The charges for data capturing will be
    Rs. 2,400/- per recorded hour and QC charges Rs. 300/- per hour. One time
    setup cost is INR 1,50,000. GST @ 18% extra.

    We are assuring 90% acceptance. In our previous project the rejection was
    only 8%. We are having 20 nos. of rigs working in 3 shifts. Weekly output
    will be 400 hours of usable data. Calibration is done once in 15 days.

    Payment: 30% advance, balance within 15 days of invoice.
  answers: {capture_rate: 2400, price_basis: Per raw hour, qa_rate: 300, setup_fee: 150000, committed_yield: 90, rejection_rate: 8, rig_count: 20, shifts: 3, weekly_hours: 400, calibration_interval: 15, prepayment_share: 30, payment_days: 15}
- file: summary.xlsx
  text: |
    Response summary
    Vendor | Example Data Co
    Guaranteed usable share | 0.89
    Historic reject rate | 0.09
    Audit accuracy | 0.975
    Worst-case sync (ms) | 6
    Days between calibrations | 5
    Rigs assigned | 9
    Throughput (usable h/week) | 135
    Median operator tenure (months) | 13
    Capture price (USD per raw hour) | 39
    Setup fee (USD) | 6000
    Pilot size (hours) | 25
  answers: {committed_yield: 89, rejection_rate: 9, label_accuracy: 97.5, sync_error: 6, calibration_interval: 5, rig_count: 9, weekly_hours: 135, operator_tenure: 13, capture_rate: 39, price_basis: Per raw hour, setup_fee: 6000, pilot_hours: 25, pilot_offered: 'Yes'}
- file: narrative.pdf
  text: |
    Dear team,
    When we started, our yield hovered near 70% and our cameras lagged by 40 ms. Those days are gone. Today the offset tops out at 5 ms, and we will stand behind a figure of 93% usable hours.
    Simple, standard and complex tasks are priced at $30, $40 and $55 per raw hour respectively. Should more than 10% of a lot be rejected, we will redo it at no charge. Some vendors recalibrate every 30 days. We do so every 2 days.
    We suggest beginning with a pilot. It would cover 40 hours, cost $1,800 and reach you three weeks after the order. The full order of 2,000 hours would follow at a pace of 160 usable hours per week.
  answers: {sync_error: 5, committed_yield: 93, capture_rate_simple: 30, capture_rate: 40, capture_rate_complex: 55, price_basis: Per raw hour, recollection_threshold: 10, recollection_payer: The vendor above a threshold, calibration_interval: 2, pilot_hours: 40, pilot_price: 1800, pilot_lead_time: 21, pilot_offered: 'Yes', weekly_hours: 160}
