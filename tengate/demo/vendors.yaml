# Invented vendors. `marks` follow the order of the balanced rubric.
usual:
  recollection_payer: The vendor above a threshold
  streams: [RGB video, Joint states, Actions, Gripper state, Language labels]
  robot: Six-joint arm with a parallel gripper; absolute joint targets
  control_rate: 30
  camera_count: 2
  camera_rate: 30
  camera_height: 480
  shifts: 2
  price_basis: Per raw hour
  delivery_format: [LeRobot]
  egress_payer: The vendor
  consent_records: For each person and episode
  licence_chain: Operators are employees, who assign their recordings to us by contract.
  reuse_rights: Internal quality checks only
  pilot_offered: Yes
  pilot_hours: 50
  pilot_lead_time: 10

vendors:
- name: Arcline Robotics
  email: sales@arcline.example
  marks: [4, 4, 5, 3, 4, 4, 3, 5, 4, 3]
  answers:
    committed_yield: 88
    rejection_rate: 11
    rejection_hours: 2400
    rejection_programme: Tote picking on the same arm, over five months
    recollection_threshold: 15
    label_accuracy: 97.6
    label_sample: 1200
    sync_error: 6
    sync_method: An LED driven by the controller, seen by every camera
    calibration_interval: 7
    rig_count: 10
    rig_utilisation: 68
    weekly_hours: 75
    operator_tenure: 9
    operator_hours: 420
    capture_rate: 42
    qa_rate: 5
    language_rate: 9
    residency: Ireland
    pilot_price: 2400
- name: Borealis Capture
  email: bids@borealis.example
  marks: [5, 5, 4, 5, 2, 5, 5, 4, 5, 5]
  answers:
    committed_yield: 92
    rejection_rate: 7
    rejection_hours: 9000
    recollection_threshold: 10
    label_accuracy: 98.4
    label_sample: 5000
    sync_error: 8
    sync_method: Hardware trigger, checked each month
    calibration_interval: 7
    camera_count: 3
    rig_count: 40
    rig_utilisation: 78
    weekly_hours: 260
    operator_tenure: 16
    operator_hours: 1300
    capture_rate: 35
    qa_rate: 5
    language_rate: 8
    residency: Canada
    licence_chain: Recorded by partner studios. Their agreements with us are confidential.
    reuse_rights: Resale after an exclusive period
    reuse_terms: Exclusive for six months
    pilot_price: 1900
- name: Corvid Data
  email: hello@corvid.example
  marks: [3, 5, 3, 4, 4, 4, 5, 4, 3, 4]
  answers:
    committed_yield: 90
    rejection_rate: 14
    rejection_hours: 1100
    recollection_threshold: 20
    label_accuracy: 97.1
    label_sample: 600
    sync_error: 4
    sync_method: Software timestamps from one host clock
    calibration_interval: 14
    camera_count: 3
    rig_count: 24
    rig_utilisation: 72
    weekly_hours: 160
    operator_tenure: 12
    operator_hours: 800
    capture_rate: 36
    qa_rate: 6
    language_rate: 10
    residency: Portugal
    pilot_price: 2000
- name: Dunmore Teleop
  email: info@dunmore.example
  marks: [2, 3, 2, 5, 0, 2, 3, 3, 2, 2]
  answers:
    committed_yield: 70
    rejection_rate: 28
    recollection_payer: The buyer
    label_accuracy: 93
    sync_error: 40
    calibration_interval: 60
    rig_count: 6
    shifts: 1
    rig_utilisation: 50
    weekly_hours: 30
    operator_tenure: 2
    operator_hours: 90
    capture_rate: 29
    qa_rate: 5
    language_rate: 8
    residency: Not fixed
    consent_records: Not at all because faces are blurred
    licence_chain: Gig workers accept our terms of use.
    pilot_price: 1500
