format: tengate-questions/1
title: The fifteen questions
summary: Yield, quality, capacity, price and rights. Most ask for a figure.
questions:
- key: yield
  title: Committed yield
  text: Of the hours that you deliver, what share will you guarantee to be usable as our spec defines it?
  criteria: [data_quality]
  parts:
  - {key: committed_yield, label: Usable share of delivered hours, kind: percentage, requirement: usable_yield}
- key: rejection
  title: Measured rejection
  text: On your most similar programme, what share of the hours was rejected? Give the figure that you measured, not a target.
  criteria: [data_quality, pilot_terms]
  gates: [1]
  parts:
  - {key: rejection_rate, label: Hours rejected, kind: percentage}
  - {key: rejection_hours, label: Size of that programme, kind: number, unit: hours}
  - {key: rejection_programme, label: "Its robot, tasks and dates", kind: text}
- key: recollection
  title: Recollection
  text: When hours are rejected, who pays to record them again?
  criteria: [data_quality, price]
  parts:
  - key: recollection_payer
    label: Who pays
    kind: choice
    options: [The vendor for all, The vendor above a threshold, The buyer]
  - {key: recollection_threshold, label: Rejection rate above which the vendor pays, kind: percentage}
- key: labels
  title: Label accuracy
  text: How accurate were your labels in their latest independent audit, and how was the sample drawn?
  criteria: [annotation]
  gates: [4]
  parts:
  - {key: label_accuracy, label: Audited accuracy, kind: percentage, requirement: label_accuracy}
  - {key: label_sample, label: Size of the audit, kind: number, unit: labels}
  - {key: label_method, label: Who drew the sample and who relabelled it, kind: text}
- key: sync
  title: Synchronisation
  text: What is the largest offset that you have measured between any camera and the other streams, and with what method?
  criteria: [calibration]
  gates: [2, 3]
  parts:
  - {key: sync_error, label: Largest measured offset, kind: number, unit: ms, requirement: sync_error}
  - {key: sync_method, label: Method of measurement, kind: text}
- key: calibration
  title: Calibration
  text: What is the longest that a rig records between two calibrations?
  criteria: [calibration]
  gates: [2]
  parts:
  - {key: calibration_interval, label: Time between calibrations, kind: number, unit: days, requirement: calibration_interval}
- key: streams
  title: Streams
  text: Which streams will each episode hold, and at what rates?
  criteria: [modality]
  gates: [1, 2, 3]
  parts:
  - key: streams
    label: Streams delivered
    kind: choices
    options: [RGB video, Depth, Joint states, Actions, Gripper state, Force and torque, Tactile, Hand pose, Inertial, Audio, Language labels]
    requirement: streams
  - {key: robot, label: Robot or headset and its command space, kind: text}
  - {key: control_rate, label: Control rate, kind: number, unit: Hz, requirement: control_rate}
  - {key: camera_count, label: Cameras in each episode, kind: number, requirement: camera_count}
  - {key: camera_rate, label: Camera frame rate, kind: number, unit: fps, requirement: camera_rate}
  - {key: camera_height, label: Resolution (height), kind: number, unit: px, requirement: camera_height}
- key: rigs
  title: Rigs and shifts
  text: How many rigs would record for us, for how many shifts, and how much of a shift do they spend recording?
  criteria: [operators, throughput]
  gates: [5]
  parts:
  - {key: rig_count, label: Rigs, kind: number}
  - {key: shifts, label: Shifts per day, kind: number}
  - {key: rig_utilisation, label: Share of a shift spent recording, kind: percentage}
- key: throughput
  title: Throughput
  text: How many usable hours will you deliver each week once you are up to speed?
  criteria: [throughput]
  parts:
  - {key: weekly_hours, label: Usable hours per week, kind: number, unit: hours, requirement: weekly_hours}
- key: operators
  title: Operators
  text: How experienced is the median operator among those who would work on our tasks?
  criteria: [operators]
  gates: [5]
  parts:
  - {key: operator_tenure, label: Median tenure, kind: number, unit: months}
  - {key: operator_hours, label: Median hours logged, kind: number, unit: hours}
- key: rates
  title: Rate card
  text: Itemise your prices, and give your payment terms. Leave a price blank if the capture rate includes it.
  criteria: [price]
  parts:
  - key: price_basis
    label: Capture is charged
    kind: choice
    options: [Per raw hour, Per usable hour, Per episode, Only quoted after a sales call]
    flags: {Only quoted after a sales call: hidden_prices}
  - {key: capture_rate, label: "Capture, standard tasks", kind: money}
  - {key: capture_rate_simple, label: "Capture, simple tasks", kind: money}
  - {key: capture_rate_complex, label: "Capture, complex tasks", kind: money}
  - {key: qa_rate, label: QA, kind: money, unit: a raw hour}
  - {key: language_rate, label: Language labels, kind: money, unit: a labelled hour}
  - {key: subtask_rate, label: Subtask segments, kind: money, unit: a labelled hour}
  - {key: mask_rate, label: Masks and contact, kind: money, unit: a labelled hour}
  - {key: storage_share, label: Storage and versioning as a share of capture, kind: percentage}
  - {key: setup_fee, label: One-off fees, kind: money}
  - {key: payment_days, label: Payment due after an invoice, kind: number, unit: days}
  - {key: prepayment_share, label: Payment in advance, kind: percentage}
- key: delivery
  title: Delivery
  text: In which formats can you deliver, where is the data kept, and who pays to move it?
  criteria: [format]
  gates: [9]
  parts:
  - key: delivery_format
    label: Formats
    kind: choices
    options: [LeRobot, RLDS/TFDS, HDF5, Zarr, MCAP, rosbag1, rosbag2, Video files with a sheet, Our own format only]
    requirement: delivery_format
    flags: {Our own format only: proprietary_format}
  - {key: residency, label: Countries in which the data is stored, kind: text}
  - {key: egress_payer, label: Who pays for egress, kind: choice, options: [The vendor, The buyer]}
  - {key: egress_price, label: Egress price, kind: money, unit: a TB}
- key: consent
  title: Consent and licence
  text: What records show that the people recorded agreed to model training, and that you may license the data to us?
  criteria: [licensing]
  gates: [7, 8]
  parts:
  - key: consent_records
    label: Consent is recorded
    kind: choice
    options: [For each person and episode, In a general policy only, Not at all because faces are blurred, Not at all]
    flags:
      In a general policy only: general_consent
      Not at all because faces are blurred: blurring_for_consent
      Not at all: no_consent_records
  - {key: licence_chain, label: How the rights pass from the recorder to us, kind: text}
- key: reuse
  title: Reuse and resale
  text: After delivery, what may you still do with the data that you made for us?
  criteria: [licensing]
  gates: [6, 7]
  parts:
  - key: reuse_rights
    label: Rights that you keep
    kind: choice
    options: [None, Internal quality checks only, Resale after an exclusive period, Unrestricted reuse and resale]
    flags: {Unrestricted reuse and resale: broad_reuse}
  - {key: reuse_terms, label: Terms and length of any exclusive period, kind: text}
- key: pilot
  title: Paid pilot
  text: Will you record a paid pilot to this spec, on the rigs and with the operators that would do the full order?
  criteria: [pilot_terms]
  parts:
  - {key: pilot_offered, label: Pilot offered, kind: yes_no, flags: {"No": no_pilot}}
  - {key: pilot_hours, label: Size of the pilot, kind: number, unit: hours}
  - {key: pilot_price, label: Price of the whole pilot, kind: money}
  - {key: pilot_lead_time, label: Time from order to delivery, kind: number, unit: days}
