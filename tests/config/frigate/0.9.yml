# As Frigate 0.9 to 0.12 took it: pixels, the rtmp role, and retention in retain_days.
mqtt:
  host: 127.0.0.1
  user: cams
  password: "pa$$ #word"
detectors:
  coral: {type: edgetpu, device: usb}
objects:
  track: [person, car, bicycle]
  filters:
    person: {min_area: 2304, max_area: 115200, threshold: 0.75}
record:
  enabled: True
  retain_days: 3
  events:
    pre_capture: 8
    retain:
      default: 14
      objects: {person: 21}
cameras:
  drive:
    ffmpeg:
      inputs:
        - path: rtsp://admin:p%ss@w0rd@127.0.0.1:554/sub
          roles: [detect]
        - path: rtsp://admin:p%ss@w0rd@127.0.0.1:554/main
          roles: [record, rtmp]
    detect: {width: 640, height: 360, fps: 5}
    motion:
      mask:
        - 0,0,320,0,320,36,0,36
    objects:
      filters:
        car:
          mask: 0,180,160,180,160,360,0,360
    zones:
      steps:
        coordinates: 64,90,320,90,480,360,0,360
        objects: [person, dog]
      lawn:
        coordinates:
          - 320,180
          - 640,180
          - 640,360
  shed:
    ffmpeg:
      inputs:
        - path: rtsp://127.0.0.1/shed
          roles: [detect]
    record: {enabled: False}
    motion:
      mask: 0,0,300,0,300,40
