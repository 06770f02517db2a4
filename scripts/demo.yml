# The configuration of ./run demo, which sets the two variables.
data: ../build/demo-data
storage: { max_size: 500MB }
cameras:
  street:
    url: ${DEMO_VIDEO}
    labels: ["${DEMO_LABEL}"]
    record: continuous
    zones:
      junction: { polygon: [[0.58, 0.42], [0.9, 0.46], [0.92, 0.72], [0.58, 0.66]], dwell: 10s }
    lines:
      middle: { from: [0.5, 0.2], to: [0.5, 0.95] }
