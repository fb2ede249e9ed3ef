# Ten model-written, model-labelled proposals, written together with the vocabulary.
- file: formal.pdf
  text: |
    Proposal for tote-picking demonstrations
    Quality
    We guarantee that at least 88% of delivered hours will be usable as your spec defines it. On our most similar programme, 11.5% of hours were rejected across 2,400 hours. If rejection exceeds 15%, we re-record the excess at our own cost.
    An independent audit of 1,200 labels found 97.4% accuracy.
    Rigs
    We will dedicate 12 bimanual rigs, running two shifts a day at 70% utilisation. Each has three cameras recording 1280x720 at 30 fps, with joint states logged at 50 Hz. The largest camera offset that we have measured is 6 ms. Rigs are recalibrated weekly.
    Prices
    Item | Unit | Price
    Capture, standard tasks | per raw hour | $42.00
    Capture, complex tasks | per raw hour | $58.50
    QA | per raw hour | $5.00
    Onboarding | one-off | $4,500
    Invoices are payable within 30 days.
  answers: {committed_yield: 88, rejection_rate: 11.5, rejection_hours: 2400, recollection_threshold: 15, recollection_payer: The vendor above a threshold, label_sample: 1200, label_accuracy: 97.4, rig_count: 12, shifts: 2, rig_utilisation: 70, camera_count: 3, camera_height: 720, camera_rate: 30, control_rate: 50, sync_error: 6, calibration_interval: 7, capture_rate: 42, capture_rate_complex: 58.5, qa_rate: 5, setup_fee: 4500, payment_days: 30, price_basis: Per raw hour}
- file: casual.eml
  text: |
    Hi,

    Thanks for the call. We can do this for $38 per usable hour, and language
    labels add $7 an hour. Once we're ramped you'd get 120 usable hours a
    week. Most vendors quote 95% yield, but we commit to 85% usable.

    Happy to run a paid pilot: 20 hours for $1,100, delivered within 2 weeks.
    We deliver in LeRobot or HDF5. Terms are net 45.

    > We need a sync error of 10 ms and a budget of $50 per raw hour.
  answers: {capture_rate: 38, price_basis: Per usable hour, language_rate: 7, weekly_hours: 120, committed_yield: 85, pilot_offered: 'Yes', pilot_hours: 20, pilot_price: 1100, pilot_lead_time: 14, delivery_format: [LeRobot, HDF5], payment_days: 45}
- file: european.docx
  text: |
    Offer no. 2026-114
    All prices are in EUR, without VAT of 19 %.
    Service | Price
    Data collection (per recorded hour) | 36,50 €
    Quality control (per recorded hour) | 4,20 €
    Subtask segmentation (per labelled hour) | 11,00 €
    Set-up of the cells | 3.200,00 €
    The guaranteed yield amounts to 86,5 %. The streams are synchronised to within 0,008 s. Calibration takes place every 14 days. Our operators have a median tenure of 1,5 years. Storage is charged at 3 % of the capture fee. We ask for 25 % in advance.
  answers: {capture_rate: 36.5, price_basis: Per raw hour, qa_rate: 4.2, subtask_rate: 11, setup_fee: 3200, committed_yield: 86.5, sync_error: 8, calibration_interval: 14, operator_tenure: 18, storage_share: 3, prepayment_share: 25}
- file: rates.xlsx
  text: |
    Rate card 2027
    Description | Unit | Rate (USD)
    Teleoperation, simple | raw hour | 29
    Teleoperation, standard | raw hour | 37.5
    Teleoperation, dexterous | raw hour | 61
    Language annotation | hour | 6
    Segmentation masks | hour | 24
    Egress | GB | 0.09
    Project management | month | 1500
    Pilot | flat | 2000
  answers: {capture_rate_simple: 29, capture_rate: 37.5, capture_rate_complex: 61, language_rate: 6, mask_rate: 24, egress_price: 90, pilot_price: 2000, pilot_offered: 'Yes', price_basis: Per raw hour}
- file: vague.txt
  text: |
    We deliver industry-leading quality with excellent yields, typically 80-90% usable.
    Pricing starts at $25 per raw hour. Our fleet can produce up to 500 hours a week.
    Sync error is between 5 and 12 ms. We aim for 99% label accuracy.
    We cannot guarantee 95% yield. We would put 8 stations on your project.
    Video is captured at 60 fps.
  answers: {rig_count: 8, camera_rate: 60}
- file: questions.docx
  text: |
    What share of hours will you guarantee to be usable?
    90 percent.
    What is the largest offset between camera and joints?
    4.5 milliseconds, measured with a flashing LED.
    How many usable hours each week?
    150 hours.
    How experienced are your operators?
    The median operator has been with us for nine months and has logged 640 hours.
    Who pays for recollection?
    Rejected hours are re-recorded free of charge.
    What is your price?
    Capture costs £33 per raw hour.
  answers: {committed_yield: 90, sync_error: 4.5, weekly_hours: 150, operator_tenure: 9, operator_hours: 640, recollection_payer: The vendor for all, capture_rate: 33, price_basis: Per raw hour}
- file: datasheet.txt
  text: |
    TECHNICAL SUMMARY
    - Number of rigs: 6
    - Shifts per day: 3
    - Cameras per episode: 4
    - Frame rate: 25 fps
    - Resolution: 1080p
    - Control rate (Hz): 100
    - IMU: 200 Hz
    - Max sync offset: 800 µs
    - Calibration interval: 3 days
    - Usable hours per week: 210
    - Committed yield: 92%
    - Capture: USD 2.10 per episode
    - Formats: MCAP, RLDS
  answers: {rig_count: 6, shifts: 3, camera_count: 4, camera_rate: 25, camera_height: 1080, control_rate: 100, sync_error: 0.8, calibration_interval: 3, weekly_hours: 210, committed_yield: 92, capture_rate: 2.1, price_basis: Per episode, delivery_format: [RLDS/TFDS, MCAP]}
- file: conflicting.pdf
  text: |
    Summary
    Our rate is $44 per raw hour, down from $52 per raw hour. We commit to a usable yield of 87%. Last year we delivered 60 hours a week for another client; for you we will deliver 140 usable hours per week.
    Details
    Your spec requires a sync error under 10 ms. Our worst measured skew is 7 ms. Competitors charge $60 per raw hour for capture. Above 1,000 hours the capture rate falls to $40 per raw hour.
    Terms
    The guaranteed yield is 82%. Egress is billed to you at $85 per TB. We do not offer a pilot.
  answers: {capture_rate: 44, price_basis: Per raw hour, weekly_hours: 140, sync_error: 7, egress_price: 85, egress_payer: The buyer, pilot_offered: 'No'}
- file: compliance.eml
  text: |
    Please find our response below.
    Parameter | Required | Our offer
    Usable yield | 85% | 91%
    Camera-to-joint offset | 10 ms | 5 ms
    Label accuracy | 95% | 98.1%
    Control rate | 30 Hz | 60 Hz
    Weekly usable hours | 80 | 100
    Collection is 41 dollars per accepted hour, including QA. There is a one-time fee of $2.5k.
  answers: {committed_yield: 91, sync_error: 5, label_accuracy: 98.1, control_rate: 60, weekly_hours: 100, capture_rate: 41, price_basis: Per usable hour, setup_fee: 2500}
- file: quote.csv
  text: |
    Item | Qty | Unit price | Total
    Recording, per raw hour | 1000 | CHF 48.00 | CHF 48'000.00
    Quality review, per raw hour | 1000 | CHF 6.50 | CHF 6'500.00
    Language captions, per hour | 1000 | CHF 9.00 | CHF 9'000.00
    Rig commissioning | 1 | CHF 7'500.00 | CHF 7'500.00
    Payment: 60 days after invoice
  answers: {capture_rate: 48, price_basis: Per raw hour, qa_rate: 6.5, language_rate: 9, setup_fee: 7500, payment_days: 60}
