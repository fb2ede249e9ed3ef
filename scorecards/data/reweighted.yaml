# The other presets: the criteria of balanced.yaml under other weights.
presets:
  early_stage:
    title: Early stage
    summary: For a team that is still finding out which signals its model needs. Modality weighs more.
    weights:
      data_quality: 13
      modality: 22
      calibration: 12
      price: 11
      licensing: 10
      annotation: 9
      throughput: 5
      format: 8
      pilot_terms: 6
      operators: 4
  scaling:
    title: Scaling
    summary: For a team that knows what it needs, and needs much of it. Throughput and SLAs weigh more.
    weights:
      data_quality: 20
      modality: 7
      calibration: 10
      price: 11
      licensing: 10
      annotation: 8
      throughput: 18
      format: 6
      pilot_terms: 5
      operators: 5
