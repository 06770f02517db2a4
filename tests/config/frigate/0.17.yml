# As Frigate 0.14 to 0.17 take it: fractions, review, and groups.
mqtt: {enabled: false, host: unused}
ui: {timezone: Europe/Lisbon}
objects:
  track: [person, cat]
  mask: 0,0,1,0,1,0.1,0,0.1
  filters:
    cat: {min_area: 0.002, min_score: 0.4}
record:
  enabled: true
  continuous: {days: 2}
  motion: {days: 7}
  alerts: {retain: {days: 30}, post_capture: 15}
  detections: {retain: {days: 14}}
review:
  alerts: {labels: [person]}
camera_groups:
  Outside: {cameras: [north, south, birdseye], icon: LuCar, order: 0}
  Shop: {cameras: [till]}
cameras:
  north: &usual
    ffmpeg:
      inputs:
        - {path: "rtsp://u:{FRIGATE_RTSP_PASSWORD}@127.0.0.1/1", roles: [record, audio]}
        - {path: "rtsp://u:{FRIGATE_RTSP_PASSWORD}@127.0.0.1/2", roles: [detect]}
    zones:
      gate:
        coordinates: 0.1,0.5,0.6,0.5,0.6,1.002,0.1,1
        loitering_time: 4
  south:
    <<: *usual
    zones:
      flat: {coordinates: "0,0,0.5,0.5,1,1"}
  east: *usual
  west:
    <<: *usual
    record: {continuous: {days: 0}, motion: {days: 0}}
  till:
    <<: *usual
    detect: {enabled: false}
  store:
    <<: *usual
    onvif: {host: 127.0.0.1, port: 2020, user: u, password: "{FRIGATE_RTSP_PASSWORD}"}
  roof:
    <<: *usual
    ffmpeg:
      output_args: {record: preset-record-generic}
      inputs:
        - {path: "http://127.0.0.1/roof.mjpg", roles: [detect, record]}
  "007":
    <<: *usual
version: 0.17-0
