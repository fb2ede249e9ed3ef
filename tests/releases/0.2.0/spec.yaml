format: tengate-spec/1
title: Teleoperated manipulation
summary: Demonstrations on a robot arm, with joint states, actions and synchronised cameras.
needs_actions: true
sections:
- heading: Intended use
  text: Fine-tuning a language-conditioned manipulation policy by imitation. Episodes go into training
    as delivered, so a fault in timing or calibration is a fault in the model. Scripted, replayed and
    simulated episodes are out of scope.
  requirements: []
- heading: Robot and actions
  text: A fixed-base arm of six or seven joints with a parallel gripper. Actions are the absolute joint
    targets sent to the controller, logged apart from the measured state and never copied from it. Angles
    are in radians; the gripper runs from 0 (closed) to 1 (open). Send the URDF, with joint names that
    match the data, before recording starts.
  requirements:
  - key: control_rate
    label: Control rate
    comparison: at_least
    value: '30'
    unit: Hz
    options: []
    level: required
    verified_by: Row rate of the pilot delivery
  - key: streams
    label: Streams
    comparison: all_of
    unit: ''
    options:
    - RGB video
    - Joint states
    - Actions
    - Gripper state
    level: required
    verified_by: Schema of the pilot delivery
- heading: Tasks
  text: |-
    An episode is one attempt at one task. Judge success on its last frame.

    - Pick into tote: the named object lies inside the tote, the gripper is clear of it, and nothing else has left the table.
    - Open drawer: the drawer is out by 15 cm or more and the handle is released.
    - Stack totes: the upper tote sits in the rim of the lower on all four sides, unsupported.

    Keep attempts in which the operator slips and recovers, and label them.
  requirements: []
- heading: Cameras and sync
  text: One camera on the wrist and one fixed view of the whole workspace, with exposure and focus locked.
    Supply intrinsics and extrinsics for each rig and calibration. Stamp each frame at exposure, on the
    same clock as the joints; timestamps computed from the frame number do not count.
  requirements:
  - key: camera_count
    label: Cameras
    comparison: at_least
    value: '2'
    unit: ''
    options: []
    level: required
    verified_by: Schema of the pilot delivery
  - key: camera_rate
    label: Frame rate
    comparison: at_least
    value: '30'
    unit: fps
    options: []
    level: required
    verified_by: Decoded pilot video
  - key: camera_height
    label: Resolution (height)
    comparison: at_least
    value: '480'
    unit: px
    options: []
    level: required
    verified_by: Decoded pilot video
  - key: sync_error
    label: Camera-to-joint offset
    comparison: at_most
    value: '10'
    unit: ms
    options: []
    level: required
    verified_by: Lag measured on the pilot delivery
  - key: calibration_interval
    label: Time between calibrations
    comparison: at_most
    value: '7'
    unit: days
    options: []
    level: preferred
    verified_by: Calibration log
- heading: Volume and schedule
  text: An hour is usable when it passes the automated checks and our review. Deliver weekly, and finish
    within 16 weeks of signature.
  requirements:
  - key: usable_hours
    label: Usable hours
    comparison: at_least
    value: '1000'
    unit: hours
    options: []
    level: required
    verified_by: Sum of accepted lots
  - key: weekly_hours
    label: Usable hours per week
    comparison: at_least
    value: '65'
    unit: hours
    options: []
    level: preferred
    verified_by: Dates of accepted lots
  - key: usable_yield
    label: Usable-hour yield
    comparison: at_least
    value: '85'
    unit: '%'
    options: []
    level: required
    verified_by: Checks and review of the pilot and each lot
- heading: Coverage and splits
  text: The limits below are for the whole order; a pilot or a single lot may be narrower. Use 100 distinct
    objects or more, in daylight and artificial light. No task takes under a fifth of the hours. Each
    episode names its site, operator (by pseudonym), rig and scene. We hold out one whole site for testing.
  requirements:
  - key: distinct_sites
    label: Sites
    comparison: at_least
    value: '3'
    unit: ''
    options: []
    level: preferred
    verified_by: Names on the usable episodes
  - key: distinct_operators
    label: Operators
    comparison: at_least
    value: '10'
    unit: ''
    options: []
    level: preferred
    verified_by: Names on the usable episodes
  - key: distinct_tasks
    label: Tasks
    comparison: at_least
    value: '3'
    unit: ''
    options: []
    level: preferred
    verified_by: Names on the usable episodes
  - key: largest_site_share
    label: Largest share of one site
    comparison: at_most
    value: '50'
    unit: '%'
    options: []
    level: preferred
    verified_by: Usable hours by site
  - key: largest_operator_share
    label: Largest share of one operator
    comparison: at_most
    value: '20'
    unit: '%'
    options: []
    level: preferred
    verified_by: Usable hours by operator
  - key: largest_task_share
    label: Largest share of one task
    comparison: at_most
    value: '60'
    unit: '%'
    options: []
    level: preferred
    verified_by: Usable hours by task
- heading: Annotation
  text: 'Two passes: a one-sentence instruction with a success label on every episode, and subtask segments
    (reach, grasp, lift, move, release) on a quarter of the hours. Use version 1 of our taxonomy and labelling
    guide, and record that version with each label.'
  requirements:
  - key: label_accuracy
    label: Label accuracy
    comparison: at_least
    value: '97'
    unit: '%'
    options: []
    level: required
    verified_by: Blind relabelling of a 5% sample that we draw
- heading: Rights
  text: We need a perpetual licence to train and sell models, with no resale of this data to others. Each
    operator consents in writing. Episodes must not show bystanders, readable screens or documents, or
    record sound.
  requirements:
  - key: audio_share
    label: Episodes with audio
    comparison: at_most
    value: '0'
    unit: '%'
    options: []
    level: required
    verified_by: Streams and tracks of the delivered files
  - key: review_bystanders
    label: Episodes with bystanders
    comparison: at_most
    value: '0'
    unit: '%'
    options: []
    level: required
    verified_by: Sampled review
    question: Is anybody other than the operator in view?
  - key: review_readable
    label: Episodes with readable screens
    comparison: at_most
    value: '0'
    unit: '%'
    options: []
    level: required
    verified_by: Sampled review
    question: Can you read a screen, a document or a card?
- heading: Delivery
  text: Push each lot to our bucket, in the region named in the contract, with a SHA-256 manifest and
    a datasheet. The vendor pays egress and erases its copies 90 days after acceptance.
  requirements:
  - key: delivery_format
    label: Format
    comparison: one_of
    unit: ''
    options:
    - LeRobot
    level: required
    verified_by: The pilot delivery opens as delivered
