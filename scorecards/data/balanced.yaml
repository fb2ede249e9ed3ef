format: tengate-rubric/1
title: Balanced
summary: For most purchases. Quality, modality and calibration carry 39 of the 100 points.
criteria:
- key: data_quality
  name: Data quality SLAs
  weight: 15
  knock_out: 3
  levels:
  - No figure for yield or rejection is given.
  - Quality is promised with no figure, or with one that the vendor will not commit to.
  - A yield is committed, but it misses the spec or the buyer pays for all recollection.
  - The committed yield meets the spec, and the vendor recollects above a stated threshold.
  - As 3, with a rejection rate measured on a comparable programme that supports the yield.
  - As 4, with the batch reports supplied and a right for the buyer to audit them.
- key: modality
  name: Modality coverage
  weight: 12
  levels:
  - The streams are not listed.
  - Several of the streams that the spec requires are missing.
  - One required stream is missing, or falls short in rate or resolution.
  - Every required stream is offered at the rate and resolution of the spec.
  - As 3, and sample files hold each of those streams.
  - As 4, on our kind of robot or set-up, with the preferred streams as well.
- key: calibration
  name: Calibration and sync
  weight: 12
  knock_out: 3
  levels:
  - Neither a sync error nor a calibration interval is given.
  - The streams are called synchronised, with no measurement.
  - A sync error is given, but it misses the spec or its method is not described.
  - The measured sync error meets the spec, with its method and a calibration interval.
  - As 3, with dated calibration logs from production rigs.
  - As 4, and sync is measured in every session and delivered with the data.
- key: price
  name: Price and its transparency
  weight: 11
  levels:
  - No price is given, or the cost per usable hour suggests a 0.
  - The cost suggests a 1, or one lump sum hides what drives it.
  - The cost suggests a 2, or it is lower but leaves large items unpriced.
  - The cost suggests a 3 or better, with capture, QA and annotation priced apart.
  - The cost suggests a 4 or better, with a rate for every line.
  - The cost suggests a 5, with a rate for every line and no open-ended charge.
- key: licensing
  name: Licensing, consent and provenance
  weight: 11
  knock_out: 3
  levels:
  - Nothing is said about consent or ownership.
  - Consent and ownership are asserted, and no record exists.
  - Records cover only part of the data, or the vendor keeps rights that the spec rules out.
  - Consent records and a licence chain cover all the data, for the use in the spec.
  - As 3, and sample records and the licence text have been supplied.
  - As 4, traceable for each episode, with no reuse or resale by the vendor.
- key: annotation
  name: Annotation and QA process
  weight: 10
  levels:
  - No process for labelling or review is described.
  - Review is mentioned, with no rate and no accuracy.
  - An accuracy is given, but it misses the spec or has no sample behind it.
  - Audited accuracy meets the spec, on a sample of stated size.
  - As 3, with written labelling rules and measured agreement between reviewers.
  - As 4, with an independent audit, versioned rules and a check on reviewer drift.
- key: throughput
  name: Throughput evidence
  weight: 10
  levels:
  - No weekly volume is given.
  - A headline volume is given, which the rigs and shifts cannot explain.
  - The weekly usable hours are credible, but too few to meet our date.
  - The weekly usable hours meet our date, and follow from the rigs and shifts.
  - As 3, with delivery records that show this rate on another programme.
  - As 4, held for three months or more, with spare capacity reserved for us.
- key: format
  name: Format and delivery
  weight: 8
  levels:
  - The format is proprietary, or not named.
  - The format is open but undocumented, and we would have to convert it.
  - The format is documented but not that of the spec, or residency is not met.
  - The format and residency meet the spec, and it is clear who pays for egress.
  - As 3, and a sample loaded without repair.
  - As 4, with checksummed manifests and versioned deliveries, at no charge for egress.
- key: pilot_terms
  name: Pilot terms and track record
  weight: 6
  levels:
  - No pilot is offered.
  - Only a sample of the vendor's own choosing is offered.
  - A paid pilot is offered, but not against our spec or not on production rigs.
  - A paid pilot against our spec is offered, on production rigs with their usual operators.
  - As 3, with a free exit if it fails and a comparable programme that can be checked.
  - As 4, and our own records or two references confirm delivery as promised.
- key: operators
  name: Operators and rigs
  weight: 5
  levels:
  - Nothing is said about operators or rigs.
  - Numbers of operators or rigs are given, with no experience or utilisation.
  - The median operator has logged under 200 hours, or the rigs stand mostly idle.
  - The median operator has logged 200 hours or more, and rigs and utilisation are stated.
  - As 3, with a median tenure of six months or more and a documented course of training.
  - As 4, with quality tracked for each operator and rig, and maintenance logs supplied.
