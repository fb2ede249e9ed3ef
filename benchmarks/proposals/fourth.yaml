# Written from the default questions alone. The rules were then widened. Model-labelled.
- file: letter.docx
  text: |
    Thank you for inviting us to bid. We have run bimanual teleoperation since 2021 and employ 140 people.
    We propose to dedicate 12 stations to your project, staffed over two shifts. At steady state that comes to 450 accepted hours every week.
    We stand behind our work: no less than 88% of what we ship will pass your acceptance tests, and anything that fails is re-shot at our expense.
    On our last comparable engagement (3,200 hours of kitchen manipulation) the client turned down 7.5% of the footage.
    Every station is recalibrated weekly. The worst camera-to-joint skew that we have observed with an LED rig is 6 ms.
    Our fee is $42 per usable hour, plus a one-time onboarding charge of $7,500. Invoices are payable within 45 days.
    We would be glad to begin with a 20-hour paid trial for $1,100, in your hands 10 days after the purchase order.
  answers: {rig_count: 12, shifts: 2, weekly_hours: 450, committed_yield: 88, recollection_payer: The vendor for all, rejection_hours: 3200, rejection_rate: 7.5, calibration_interval: 7, sync_error: 6, capture_rate: 42, price_basis: Per usable hour, setup_fee: 7500, payment_days: 45, pilot_offered: "Yes", pilot_hours: 20, pilot_price: 1100, pilot_lead_time: 10}
- file: brochure.pdf
  columns: 2
  text: |
    Capacity
    Our Monterrey floor would run 16 teleoperation cells for you on three shifts a day. Operators spend about 65% of each shift recording, and the floor turns out 900 usable hours per week after a short ramp.
    People
    The median operator on this team has been with us for 14 months and has logged 1,150 hours on the arms.
    Sensors
    Each episode has four cameras recording 1280x720 at 30 fps. Joint commands are logged at 50 Hz. Cameras are hardware triggered, and the maximum measured offset between streams is 3.5 ms.
    Quality
    We guarantee a usable yield of 90%. An outside firm audited 2,000 of our labels in March and found 96.4% of them correct.
    Commercials
    Collection is billed at $31 per raw hour. Quality review adds $3.50 per raw hour, and language annotation is $6 per labelled hour. Terms are net 30 with 20% paid up front.
  answers: {rig_count: 16, shifts: 3, rig_utilisation: 65, weekly_hours: 900, operator_tenure: 14, operator_hours: 1150, camera_count: 4, camera_height: 720, camera_rate: 30, control_rate: 50, sync_error: 3.5, committed_yield: 90, label_sample: 2000, label_accuracy: 96.4, capture_rate: 31, price_basis: Per raw hour, qa_rate: 3.5, language_rate: 6, payment_days: 30, prepayment_share: 20}
- file: angebot.pdf
  text: |
    Quotation no. 2026-0418, valid for 60 days. All prices are net of 19 % VAT.
    Pos. | Service | Unit | Unit price
    1 | Teleoperation recording, standard tasks | usable hour | 48,50 €
    2 | Teleoperation recording, complex tasks | usable hour | 71,00 €
    3 | Quality assurance | raw hour | 4,20 €
    4 | Subtask segmentation | labelled hour | 11,80 €
    5 | Project set-up | lump sum | 12.500,00 €
    6 | Data transfer out | TB | 18,00 €
    Payment: 14 days net from date of invoice. A down payment of 30 % is due on order.
    We assure a usable share of 92,5 %. Our weekly capacity for you is 1.200 usable hours.
    The calibration of the systems takes place every 3 days.
  answers: {capture_rate: 48.5, capture_rate_complex: 71, price_basis: Per usable hour, qa_rate: 4.2, subtask_rate: 11.8, setup_fee: 12500, egress_price: 18, egress_payer: The buyer, payment_days: 14, prepayment_share: 30, committed_yield: 92.5, weekly_hours: 1200, calibration_interval: 3}
- file: founder.eml
  text: |
    hey, great chatting yesterday! quick numbers so you have them:

    - $27/hr of raw teleop, all in
    - we've got 6 ALOHA setups we can put on this, single shift
    - realistically 120-160 good hrs/wk
    - 3 cams per rig, 480p @ 60fps
    - sync is super tight, basically perfect
    - happy to do a pilot: 10 hrs for $400, turnaround 5 days
    - net 15 pls

    we ship in LeRobot format. fwiw the big shops charge $60/hr for the same thing.
  answers: {capture_rate: 27, price_basis: Per raw hour, rig_count: 6, shifts: 1, camera_count: 3, camera_height: 480, camera_rate: 60, pilot_offered: "Yes", pilot_hours: 10, pilot_price: 400, pilot_lead_time: 5, payment_days: 15, delivery_format: [LeRobot]}
- file: price-list.xlsx
  text: |
    SKU | Description | UOM | List price (USD)
    CAP-1 | Data collection - simple pick and place | raw hr | 22
    CAP-2 | Data collection - standard | raw hr | 29.5
    CAP-3 | Data collection - dexterous / complex | raw hr | 44
    QC-1 | Quality control | raw hr | 2.75
    ANN-1 | Natural-language captions | annotated hr | 5
    ANN-2 | Sub-task boundaries | annotated hr | 9
    ANN-3 | Segmentation masks | annotated hr | 38
    NRE | Non-recurring engineering | each | 4000
    EGR | Egress | TB | 25
    TRV | On-site visit | day | 1200
  answers: {capture_rate_simple: 22, capture_rate: 29.5, capture_rate_complex: 44, price_basis: Per raw hour, qa_rate: 2.75, language_rate: 5, subtask_rate: 9, mask_rate: 38, setup_fee: 4000, egress_price: 25, egress_payer: The buyer}
- file: compliance-matrix.docx
  text: |
    Response to your request for proposals
    Ref | Topic | Your requirement | Our response
    3.1 | Usable yield | at least 85% | 91%
    3.2 | Synchronisation error | at most 10 ms | 4 ms
    3.3 | Calibration interval | at most 7 days | 2 days
    3.4 | Control frequency | at least 30 Hz | 100 Hz
    3.5 | Camera frame rate | at least 30 fps | Comply
    3.6 | Label accuracy | at least 95% | 97.2%
    3.7 | Usable hours per week | at least 200 | 320
    The price is USD 55.00 for each accepted hour. Payment falls due thirty (30) days after receipt of invoice.
  answers: {committed_yield: 91, sync_error: 4, calibration_interval: 2, control_rate: 100, label_accuracy: 97.2, weekly_hours: 320, capture_rate: 55, price_basis: Per usable hour, payment_days: 30}
- file: deck.pdf
  text: |
    Why teams choose us
    • Industry-leading yield and world-class label accuracy
    • More than 250,000 hours collected, on 400 rigs worldwide
    Case study: a humanoid maker
    • For that customer we delivered 2,000 usable hours a week on 80 rigs at $19 per hour.
    What we propose for you
    • 10 dedicated rigs
    • 300 usable hours weekly
    • Capture from $35 to $50 per hour, depending on the task
    • Sub-frame synchronisation
    • Set-up fee: $15k
    • We aim for a 99% yield by 2028
  answers: {rig_count: 10, weekly_hours: 300, setup_fee: 15000}
- file: statement-of-work.docx
  text: |
    1. Services. Supplier shall operate eight (8) robot workcells in two (2) shifts per day.
    2. Acceptance. Supplier warrants that not less than eighty-five percent (85%) of Delivered Hours shall conform to the Specification.
    3. Rework. Where rejected hours exceed 10% of a batch, Supplier shall re-record them at its own cost.
    4. Fees. Customer shall pay £38.00 per Usable Hour. Storage and versioning are charged at 4% of the capture fees.
    5. Payment. Undisputed invoices shall be paid within sixty (60) days. Late sums bear interest at 1.5% per month.
    6. Termination. Either party may terminate on 30 days' notice. Liability is capped at £250,000.
    7. Calibration. No workcell shall record for more than 14 days without being calibrated.
    Schedule A. The mobilisation fee is £5,000.
    Schedule B. The mobilisation fee is £6,500.
  answers: {rig_count: 8, shifts: 2, committed_yield: 85, recollection_threshold: 10, recollection_payer: The vendor above a threshold, capture_rate: 38, price_basis: Per usable hour, storage_share: 4, payment_days: 60, calibration_interval: 14}
- file: questions-answered.txt
  text: |
    Q: What share of hours will you guarantee to be usable?
    A: 87%.

    Q: What share was rejected on your most similar programme?
    A: 11%, out of 5,400 hours.

    Q: What is the largest offset between camera and other streams?
    A: We measured 12 milliseconds with a clapper test.

    Q: How many usable hours will you deliver each week?
    A: 260.

    Q: How experienced are your operators?
    A: Median tenure is 2 years, with a median of 900 hours logged.

    Q: What does it cost?
    A: Capture is 33 dollars per usable hour. There is no setup fee for
    orders of this size. We ask for 25 percent in
    advance, and the balance within 30 days of each invoice.
  answers: {committed_yield: 87, rejection_rate: 11, rejection_hours: 5400, sync_error: 12, weekly_hours: 260, operator_tenure: 24, operator_hours: 900, capture_rate: 33, price_basis: Per usable hour, setup_fee: 0, prepayment_share: 25, payment_days: 30}
- file: devis.csv
  text: |
    Item | Value | Unit
    Capture price | 36,90 | EUR / usable hour
    Language labels | 7,25 | EUR / labelled hour
    Installation fee | 8 000 | EUR
    Guaranteed yield | 89 | %
    Number of robots | 14 | units
    Teams per day | 2 | shifts
    Weekly volume | 1 050 | usable hours
    Max. time offset | 8,3 | ms
    Payment term | 45 | days
    Pilot volume | 25 | hours
    Pilot price | 1 490,00 | EUR
  answers: {capture_rate: 36.9, price_basis: Per usable hour, language_rate: 7.25, setup_fee: 8000, committed_yield: 89, rig_count: 14, shifts: 2, weekly_hours: 1050, sync_error: 8.3, payment_days: 45, pilot_offered: "Yes", pilot_hours: 25, pilot_price: 1490}
- file: egocentric.pdf
  columns: 2
  text: |
    Respected Sir or Madam, kindly find below our techno-commercial offer for first-person data.
    We shall be deploying 60 headsets for your esteemed project. Each headset is having 2 cameras of 1080p resolution at 30 frames per second, and the IMU runs at 200 Hz.
    Weekly output will be 1,500 hours of usable data. Rejection in our previous similar project was 13% only, the project size being 18,000 hours.
    Annotation accuracy was 94% as per third-party audit on a random sample of 1,500 labels.
    Our rate is USD 9.50 per recorded hour. Hand and object masks will be charged extra at USD 21 per hour. GST of 18% is not applicable on exports.
    Advance of 40% is to be released along with the PO. A pilot of 50 hours can be delivered within 2 weeks at a cost of USD 600.
  answers: {rig_count: 60, camera_count: 2, camera_height: 1080, camera_rate: 30, weekly_hours: 1500, rejection_rate: 13, rejection_hours: 18000, label_accuracy: 94, label_sample: 1500, capture_rate: 9.5, price_basis: Per raw hour, mask_rate: 21, prepayment_share: 40, pilot_offered: "Yes", pilot_hours: 50, pilot_lead_time: 14, pilot_price: 600}
- file: revised.eml
  text: |
    Following our call, here is the revised offer. We have lowered the capture rate from $52 to $46 per usable hour.
    Your RFP asks for 500 usable hours a week. We can commit to 380 usable hours a week.
    Measure | Industry average | Us
    Rejection rate | 20% | 6%
    Sync error | 25 ms | 5 ms
    Operator tenure | 4 months | 18 months
    Orders above 5,000 hours get a 10% discount. Egress is on us. Label accuracy is usually between 93 and 97%.
    The pilot is 15 hours and costs $900, which we credit against the full order.
  answers: {capture_rate: 46, price_basis: Per usable hour, weekly_hours: 380, rejection_rate: 6, sync_error: 5, operator_tenure: 18, egress_payer: The vendor, pilot_offered: "Yes", pilot_hours: 15, pilot_price: 900}
