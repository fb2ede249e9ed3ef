# Model-written. Three wordings of one complete offer: `typing_offers.STATED`.
letter: |
  Thank you for inviting {vendor} to bid. Our answers follow.
  We guarantee that 88% of delivered hours will be usable. On our closest programme, which ran to 2,400 hours, 12% of the hours were rejected. That was shelf picking on a UR5e, January to June. If rejection exceeds 15%, we record the hours again at our own cost.
  In the last audit our label accuracy was 97.5% on a sample of 1,500 labels, drawn and relabelled by the customer.
  The largest sync error that we have measured is 6 ms, using an LED flashed in view of each camera. Rigs are recalibrated every 7 days.
  Each episode holds RGB video, joint states, actions and gripper state, from a six-joint arm with absolute joint targets. The control rate is 30 Hz. There are 2 cameras, recording 640x480 at 30 fps.
  We would assign 12 rigs on 2 shifts a day, at 70% utilisation, and deliver 90 usable hours a week. Our median operator has 11 months of tenure and has logged 600 hours.
  Capture costs $40 per raw hour, and QA $5 per raw hour. Language labels are $9 per hour, subtask segments $12 per hour and masks $20 per hour. Storage adds 4% of capture. There is a one-off setup fee of $2,500.
  We deliver in LeRobot format. The data is stored in Ireland. The buyer pays egress, at $90 per TB.
  We hold a signed consent record for each person and episode, and operators assign their rights to us by contract. We keep no right to reuse or resell the data. It is exclusive without a time limit.
  We offer a paid pilot of 50 hours for $2,200, delivered within 14 days of your order.
table: |
  Response of {vendor}
  Item | Our answer
  Guaranteed usable yield | 88%
  Rejection rate on a comparable programme | 12%
  Size of that programme | 2,400 hours
  Comparable programme | Shelf picking on a UR5e, January to June
  Recollection | Free above 15% rejection
  Audited label accuracy | 97.5%
  Audit sample | 1,500 labels
  Audit method | Drawn and relabelled by the customer
  Maximum sync error | 6 ms
  Sync test | An LED flashed in view of each camera
  Calibration interval | 7 days
  Streams | RGB video, joint states, actions, gripper state
  Robot | Six-joint arm, absolute joint targets
  Control rate | 30 Hz
  Cameras | 2
  Frame rate | 30 fps
  Resolution | 640x480
  Rigs | 12
  Shifts per day | 2
  Rig utilisation | 70%
  Usable hours per week | 90
  Median operator tenure | 11 months
  Median hours logged per operator | 600
  Capture | $40 per raw hour
  QA | $5 per raw hour
  Language annotation | $9 per hour
  Subtask annotation | $12 per hour
  Segmentation masks | $20 per hour
  Storage | 4% of capture
  Setup fee | $2,500
  Format | LeRobot
  Data residency | Ireland
  Egress | Paid by the buyer, $90 per TB
  Consent | Recorded for each person and episode
  Licence chain | Operators assign their rights to us by contract
  Reuse rights | None
  Exclusivity | Exclusive without a time limit
  Paid pilot | Yes
  Pilot size | 50 hours
  Pilot price | $2,200
  Pilot lead time | 14 days
notes: |
  Hello, here are the numbers from {vendor}.
  Yield: we commit to 88% usable.
  Track record: 12% rejected over a 2,400 hour programme (shelf picking on a UR5e, January to June).
  Re-recording is on us above 15% rejection.
  Labels: 97.5% accurate in an audit of 1,500 labels, drawn and relabelled by the customer.
  Sync: 6 ms at worst (an LED flashed in view of each camera). Calibration: weekly.
  Streams: RGB video, joint states, actions, gripper state.
  Robot: six-joint arm, absolute joint targets
  Control at 30 Hz; two cameras, 480p, 30 fps.
  Capacity: 12 rigs, two shifts, 70% utilisation, 90 usable hours per week.
  Operators: median tenure 11 months, median 600 hours logged.
  Capture: $40 per raw hour. QA: $5 per raw hour.
  Language labels: $9/h. Subtask segments: $12/h. Masks: $20/h.
  Storage: 4% of capture. Setup: $2,500.
  Format: LeRobot, stored in Ireland. Egress is charged to you at $90/TB.
  Consent: per person and episode. Operators assign their rights to us by contract.
  No reuse or resale. Exclusive without a time limit.
  Paid pilot: 50 hours, $2,200, 14 days from order.
