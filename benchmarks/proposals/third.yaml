# Model-written and model-labelled, after the vocabulary had been widened for the second set.
- file: slides.pdf
  text: |
    Capacity
    14 teleop stations · 2 shifts · 180 usable hrs/wk
    Quality
    Yield SLA: ≥ 90%
    Measured reject rate of 7.8% on a 3,100-hour warehouse programme
    Labels audited externally at 98% accuracy (n = 1,500)
    Sensors
    4 × RGB cameras, 720p, 30 Hz
    Joint commands at 100 Hz
    Hardware trigger keeps skew < 2 ms
    Commercials
    $45/raw hr capture + $6/raw hr QA
    $8k onboarding
    Net 30
  answers: {rig_count: 14, shifts: 2, weekly_hours: 180, committed_yield: 90, rejection_rate: 7.8, rejection_hours: 3100, label_accuracy: 98, label_sample: 1500, camera_count: 4, camera_height: 720, camera_rate: 30, control_rate: 100, sync_error: 2, capture_rate: 45, qa_rate: 6, price_basis: Per raw hour, setup_fee: 8000, payment_days: 30}
- file: followup.eml
  text: |
    Hello again,

    Following our call, the hourly price comes to €39.50 for each hour we
    record. Checking is billed separately at €3.80 per hour. I mentioned 92%
    on the phone, but the yield we can put in the contract is 89%.

    Our team can turn out 75 usable hours in a normal week using seven rigs.
    The typical operator here has 11 months on the job. Cameras get
    recalibrated every three weeks.

    For the pilot we'd record 15 hours at a fixed price of €900, and you would
    have the data 10 days after signing.
  answers: {capture_rate: 39.5, price_basis: Per raw hour, qa_rate: 3.8, committed_yield: 89, weekly_hours: 75, rig_count: 7, operator_tenure: 11, calibration_interval: 21, pilot_hours: 15, pilot_price: 900, pilot_lead_time: 10, pilot_offered: 'Yes'}
- file: annex.docx
  text: |
    Annex B: service levels
    Ref | Measure | Commitment | Notes
    B1 | Share of hours meeting the spec | 86% | measured per lot
    B2 | Maximum inter-stream offset | 0.01 s | LED test
    B3 | Recalibration | every 7 days | or after a collision
    B4 | Rig utilisation | 72% | of shift
    B5 | Portal uptime | 99.5% | monthly
    B6 | Output | 95 usable hours per week | from week 4
    Annex C: charges
    Data capture is charged at GBP 31 per recorded hour for standard tasks and GBP 44 per recorded hour for complex tasks. Natural-language annotations cost GBP 5.50 per labelled hour. Hosting adds 4% to the capture charge. Downloads are charged at GBP 70 per terabyte.
  answers: {committed_yield: 86, sync_error: 10, calibration_interval: 7, rig_utilisation: 72, weekly_hours: 95, capture_rate: 31, capture_rate_complex: 44, price_basis: Per raw hour, language_rate: 5.5, storage_share: 4, egress_price: 70}
- file: evasive.txt
  text: |
    Yield depends heavily on the task and can be anywhere from 75% to 95%.
    Our 2024 price list had capture at $28 per raw hour; expect something in the
    $35-45 range now. A well-known competitor recalibrates every 30 days.
    We could scale to 40 rigs by next year. Today 6 rigs are available.
    Our QA team of 12 people reviews 100% of episodes. End-to-end latency is 80 ms.
    Episodes last about 45 seconds. The offer is valid for 60 days.
    Orders above 2,000 hours earn a 10% discount. A deposit of 20% is required.
  answers: {rig_count: 6, prepayment_share: 20}
- file: translated.pdf
  text: |
    Quotation
    Unit price of data collection is JPY 5,800 per 1 usable hour. Initial cost is JPY 600,000.
    The ratio of usable data is guaranteed 88 % or more. Time synchronization accuracy between camera and robot is ±4 ms. Number of cameras is 3. Frame rate is 30 FPS. Control frequency is 50 Hz.
    Production capacity is 100 hours / week by 8 robots. Payment shall be made within 60 days after acceptance.
  answers: {capture_rate: 5800, price_basis: Per usable hour, setup_fee: 600000, committed_yield: 88, sync_error: 4, camera_count: 3, camera_rate: 30, control_rate: 50, weekly_hours: 100, rig_count: 8, payment_days: 60}
