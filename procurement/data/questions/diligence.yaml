format: tengate-questions/1
title: Supplier diligence
summary: Eight questions for data that already exists, or a vendor whom you do not know.
questions:
- key: origin
  title: Origin
  text: Who recorded this data, who paid for it, and which model or study was it first meant for?
  criteria: [licensing]
  gates: [1, 7]
  parts:
  - {key: origin_recorder, label: Recorded by, kind: choice, options: [Our own staff, Our contractors, A crowd, Another company, Several of these]}
  - {key: origin_purpose, label: "Its first purpose, and who paid", kind: text}
- key: hardware
  title: Robot and sensors
  text: Name the robot or headset and each sensor by make and model. For a robot, give its command space and rate.
  criteria: [modality, calibration]
  gates: [2, 3]
  parts:
  - key: hardware_named
    label: What you can name
    kind: choice
    options: [Every device and its settings, Only the kind of device, Nothing before the sale]
    flags: {Only the kind of device: unnamed_robot, Nothing before the sale: unnamed_robot}
  - {key: hardware_list, label: Devices and settings, kind: text}
- key: rights
  title: Holders of rights
  text: Who owns the recordings, the labels and any rights in what they show? Can we read the licence before we buy?
  criteria: [licensing]
  gates: [7, 8]
  parts:
  - {key: rights_holders, label: Each holder and what they hold, kind: text}
  - {key: licence_before_sale, label: We can read the licence now, kind: yes_no, flags: {"No": withheld_documents}}
- key: coverage
  title: Coverage today
  text: From the metadata that you hold today, by which of these can you break down the hours?
  criteria: [modality, throughput]
  gates: [5, 6]
  parts:
  - key: coverage_axes
    label: Hours can be counted by
    kind: choices
    options: [Site, Operator, Task, Object, Condition, Only as a total]
    flags: {Only as a total: headline_volume}
  - {key: coverage_table, label: That breakdown, kind: file}
- key: evidence_ready
  title: Evidence at hand
  text: For which of our ten gates could you send the evidence this week, and how long would the rest take?
  criteria: [data_quality]
  parts:
  - key: gates_ready
    label: Evidence is ready for
    kind: choices
    options: [Fit to use, Capture quality, Robot streams, Labels, Coverage, Split design, Provenance, Permissions, Format and handling, Documentation]
  - {key: evidence_days, label: Time to send the rest, kind: number, unit: days}
- key: sample
  title: Our own sample
  text: Will you send the list of episodes, and then whichever of them we pick, unedited?
  criteria: [pilot_terms]
  gates: [2]
  parts:
  - {key: buyer_picks_sample, label: We pick the sample, kind: yes_no, flags: {"No": no_buyer_sample}}
  - {key: sample_episodes, label: Largest sample, kind: number, unit: episodes}
- key: datasheet
  title: Datasheet
  text: Is there a datasheet that covers how the data was made, what it holds and its known faults?
  criteria: [format]
  gates: [10]
  parts:
  - key: datasheet_state
    label: The datasheet
    kind: choice
    options: [Is attached, Comes after the sale, Does not exist]
    flags: {Comes after the sale: withheld_documents}
  - {key: datasheet_file, label: Datasheet, kind: file}
- key: remedy
  title: Remedy for bad items
  text: If we find that an item is faulty, mislabelled or without consent after we have paid, what do you do?
  criteria: [data_quality]
  gates: [8, 9]
  parts:
  - {key: remedy, label: Remedy, kind: choice, options: [Replace or refund as we choose, Replace, Refund, Credit a later order, None]}
  - {key: remedy_window, label: Time in which we may claim, kind: number, unit: days}
