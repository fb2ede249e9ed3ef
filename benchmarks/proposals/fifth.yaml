# Written after the rules, which have not been fitted to it. Model-written and model-labelled.
- file: cover-letter.pdf
  text: |
    Dear procurement team,
    It was a pleasure to show you round our Lisbon studio last Tuesday. As promised, I have set out our terms below.
    Your work would be done on seven dual-arm stations, which we keep busy for two shifts each weekday. Allowing for resets and breaks, a station is recording for 68% of its shift, so you can count on 380 usable hours per week from the third week.
    Quality is where we think we differ. A household-robotics company bought 2,750 hours from us last spring and rejected just 4.6% of them. For you we will guarantee that 93% is usable.
    We calibrate each Monday morning. In our flash test the biggest gap between a camera frame and its joint reading was 4.2 ms.
    The price is €47 per usable hour. Getting the stations ready for your objects costs €5,400, once. We invoice monthly and ask to be paid within 30 days.
  answers: {rig_count: 7, shifts: 2, rig_utilisation: 68, weekly_hours: 380, rejection_hours: 2750, rejection_rate: 4.6, committed_yield: 93, calibration_interval: 7, sync_error: 4.2, capture_rate: 47, price_basis: Per usable hour, setup_fee: 5400, payment_days: 30}
- file: datasheet.pdf
  columns: 2
  text: |
    Recording platform
    Every workcell pairs two UR5e arms with five cameras. Images are 1920 x 1080 and are captured at 25 fps, while the controller streams joint targets at 125 Hz. A shared hardware clock keeps the sync error below 2 ms.
    Staffing
    We would commit 18 workcells to this order. Half of the team joined before 2024; median operator tenure stands at 21 months and median logged time at 1,400 hours.
    Labelling
    In June an external lab re-labelled 2,500 annotations and measured an accuracy of 97.8%.
    Output
    Committed output is 720 usable hours per week at a guaranteed yield of 89%. Some of our competitors quote 98%, but they count hours differently.
  answers: {camera_count: 5, camera_height: 1080, camera_rate: 25, control_rate: 125, sync_error: 2, rig_count: 18, operator_tenure: 21, operator_hours: 1400, label_sample: 2500, label_accuracy: 97.8, weekly_hours: 720, committed_yield: 89}
- file: quotation.xlsx
  text: |
    Quotation Q-7731
    No. | Description | Qty | Unit | Unit price (GBP) | Line total
    1 | Teleoperated demonstrations | 800 | raw hour | 28.5 | 22800
    2 | QC review | 800 | raw hour | 3.2 | 2560
    3 | Language instructions | 400 | hour | 5.75 | 2300
    4 | Object masks | 100 | hour | 24 | 2400
    5 | Project initiation | 1 | lot | 3500 | 3500
    6 | Pilot | 1 | lot | 950 | 950
    Subtotal | 34510
    VAT at 20% | 6902
    Payment terms | 30% deposit, remainder 28 days from invoice
  answers: {capture_rate: 28.5, price_basis: Per raw hour, qa_rate: 3.2, language_rate: 5.75, mask_rate: 24, setup_fee: 3500, pilot_price: 950, pilot_offered: "Yes", prepayment_share: 30, payment_days: 28}
- file: reply.eml
  text: |
    Hi,

    Sorry for the slow reply. Answers in order:

    1) Yield - we're comfortable committing to 85%.
    2) Rejections ran at 14% on the last big job (7,000 hrs).
    3) Sync: worst we've seen is 11ms.
    4) We have 22 rigs free from March, running 2 shifts.
    5) That gets you roughly 500 usable hrs/week.
    6) Price would be $29.50 per raw hour, QA included. Masks are anywhere from $15 to $40 depending on the scene.
    7) Sure, we can do a pilot. Say 20 hours, $750, and you'd have it in 2 weeks.

    Payment is net 45, nothing up front.
  answers: {committed_yield: 85, rejection_rate: 14, rejection_hours: 7000, sync_error: 11, rig_count: 22, shifts: 2, weekly_hours: 500, capture_rate: 29.5, price_basis: Per raw hour, pilot_offered: "Yes", pilot_hours: 20, pilot_price: 750, pilot_lead_time: 14, payment_days: 45}
- file: term-sheet.docx
  text: |
    Term sheet (non-binding)
    Term | Proposal
    Service fee | CHF 58 per accepted hour
    Night work | CHF 9 surcharge per hour
    Minimum acceptance rate | 90%
    Delivery rate | 150 accepted hours per week
    Equipment | 5 teleoperation stations, 3 cameras each
    Recalibration | Every 5 days
    Data hosting | 3% of the service fees
    Advance | 25% on signature
    Credit period | 30 days
    Warranty | 12 months
    Trial | 12 hours at a flat CHF 700
  answers: {capture_rate: 58, price_basis: Per usable hour, committed_yield: 90, weekly_hours: 150, rig_count: 5, camera_count: 3, calibration_interval: 5, storage_share: 3, prepayment_share: 25, payment_days: 30, pilot_offered: "Yes", pilot_hours: 12, pilot_price: 700}
- file: translated.txt
  text: |
    Our company was established in 2019 and has a 3,000 square metre collection
    base in Suzhou with 300 employees.

    For your esteemed project we can arrange 40 sets of collection equipment.
    The weekly production capacity reaches 1,600 effective hours. The data
    qualification rate is guaranteed to be not lower than 95%.

    The robot control frequency is 50Hz, the camera frame rate is 30FPS and the
    resolution is 640*480. The multi-sensor time synchronization error is less
    than 10ms.

    The unit price of data collection is 24 USD/hour. The unit price of subtask
    annotation is 6 USD/hour. 50% of the amount shall be prepaid after the
    contract is signed.
  answers: {rig_count: 40, weekly_hours: 1600, committed_yield: 95, control_rate: 50, camera_rate: 30, camera_height: 480, sync_error: 10, capture_rate: 24, subtask_rate: 6, prepayment_share: 50}
