format: tengate-spec/1
title: Egocentric human video
summary: Head-mounted video of people working with their hands. No robot and no actions.
needs_actions: false
sections:
- heading: Intended use
  text: >-
    Pretraining the visual encoder of a manipulation policy, and retargeting hand motion to a
    gripper. We need real work in real places. Staged or acted footage, and footage from the web,
    are out of scope.
- heading: Wearer and streams
  text: >-
    There is no robot and no action stream. The wearer works bare-handed at a natural pace.
    Record the headset's inertial sensor at 200 Hz or more, on the camera's clock.
  requirements:
  - {key: streams, label: Streams, comparison: all_of, options: [RGB video, Inertial], verified_by: Schema of the pilot delivery}
- heading: Tasks
  text: |-
    A clip is one task, from first reach to last release, with the working hand in view for nine frames in ten.

    - Load a dishwasher: every item from the counter is in a rack and the door is shut.
    - Fold laundry: every garment is folded at least twice and lies on the pile.
    - Restock a shelf: the carton is empty and each item stands upright, label outward.
  requirements:
  - key: review_hands
    label: Episodes with hands in view
    question: Is the working hand in view for nine frames in ten?
    comparison: at_least
    value: 90
    unit: "%"
    verified_by: Sampled review
- heading: Cameras and sync
  text: >-
    One head-mounted camera with a horizontal field of view of 100° or more, tilted to the hands.
    Turn stabilisation off and keep the frame rate constant. Supply intrinsics and the distortion
    model for each device, and the original files, not re-encoded ones.
  requirements:
  - {key: camera_count, label: Cameras, comparison: at_least, value: 1, verified_by: Schema of the pilot delivery}
  - {key: camera_rate, label: Frame rate, comparison: at_least, value: 30, unit: fps, verified_by: Decoded pilot video}
  - {key: camera_height, label: Resolution (height), comparison: at_least, value: 1080, unit: px, verified_by: Decoded pilot video}
  - {key: sync_error, label: Camera-to-inertial offset, comparison: at_most, value: 10, unit: ms, verified_by: The vendor's sync test}
  - {key: calibration_interval, label: Time between calibrations, comparison: at_most, value: 30, unit: days, level: preferred, verified_by: Calibration log}
- heading: Volume and schedule
  text: >-
    Walking, waiting and time with the hands out of view are not usable. Deliver weekly, and finish
    within 20 weeks of signature.
  requirements:
  - {key: usable_hours, label: Usable hours, comparison: at_least, value: 5000, unit: hours, verified_by: Sum of accepted lots}
  - {key: weekly_hours, label: Usable hours per week, comparison: at_least, value: 250, unit: hours, level: preferred, verified_by: Dates of accepted lots}
  - {key: usable_yield, label: Usable-hour yield, comparison: at_least, value: 85, unit: "%", verified_by: Checks and review of the pilot and each lot}
- heading: Coverage and splits
  text: >-
    The limits below are for the whole order; a pilot or a single lot may be narrower. Record in
    homes and shops, by day and by lamp light, and include left-handed wearers. Each clip names its
    site, wearer (by pseudonym, as its operator) and device. We hold out whole sites, with their
    wearers, for testing.
  requirements:
  - {key: distinct_sites, label: Sites, comparison: at_least, value: 60, level: preferred, verified_by: Names on the usable episodes}
  - {key: distinct_operators, label: Wearers, comparison: at_least, value: 100, level: preferred, verified_by: Names on the usable episodes}
  - {key: distinct_tasks, label: Tasks, comparison: at_least, value: 3, level: preferred, verified_by: Names on the usable episodes}
  - {key: largest_site_share, label: Largest share of one site, comparison: at_most, value: 5, unit: "%", level: preferred, verified_by: Usable hours by site}
  - {key: largest_operator_share, label: Largest share of one wearer, comparison: at_most, value: 2, unit: "%", level: preferred, verified_by: Usable hours by wearer}
  - {key: largest_task_share, label: Largest share of one task, comparison: at_most, value: 60, unit: "%", level: preferred, verified_by: Usable hours by task}
- heading: Annotation
  text: >-
    One pass: a verb and an object for each action, with start and end times, by version 1 of our
    taxonomy and labelling guide.
  requirements:
  - {key: label_accuracy, label: Label accuracy, comparison: at_least, value: 97, unit: "%", verified_by: Blind relabelling of a 5% sample that we draw}
- heading: Rights
  text: >-
    Each wearer, each other person in view and the occupier of each site consent in writing to
    model training and to transfer to us. Blurring does not replace consent. No children,
    bathrooms, readable screens, post or payment cards. Remove the audio track.
  requirements:
  - {key: audio_share, label: Episodes with audio, comparison: at_most, value: 0, unit: "%", verified_by: Streams and tracks of the delivered files}
  - key: review_private
    label: Episodes with children or bathrooms
    question: Is a child or a bathroom in view?
    comparison: at_most
    value: 0
    unit: "%"
    verified_by: Sampled review
  - key: review_readable
    label: Episodes with readable screens
    question: Can you read a screen, a document or a card?
    comparison: at_most
    value: 0
    unit: "%"
    verified_by: Sampled review
  - key: review_other_people
    label: Episodes with other people
    question: Is anybody other than the wearer in view?
    comparison: at_most
    value: 10
    unit: "%"
    level: preferred
    verified_by: Sampled review
- heading: Delivery
  text: >-
    Push each lot to our bucket, in the region named in the contract, with a SHA-256 manifest and
    a datasheet. The vendor pays egress, and tells us within a week when a consent is withdrawn.
  requirements:
  - {key: delivery_format, label: Format, comparison: one_of, options: [LeRobot, MCAP, Video files with a sheet], verified_by: The pilot delivery opens as delivered}
