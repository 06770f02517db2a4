# As Frigate 0.13 took it: go2rtc, variables and ONVIF.
mqtt:
  host: "{FRIGATE_MQTT_HOST}"
  port: 1884
  user: {FRIGATE_MQTT_USER}
  topic_prefix: nvr
go2rtc:
  streams:
    door:
      - rtsp://viewer:{FRIGATE_RTSP_PASSWORD}@127.0.0.1:554/door_main
      - "ffmpeg:door#audio=opus"
    door_sub: "ffmpeg:http://127.0.0.1/flv?stream=ext&user=viewer&password={FRIGATE_RTSP_PASSWORD}#video=copy"
    garage: rtspx://127.0.0.1:7441/abc
    loop: "ffmpeg:loop#video=h264"
detect: {width: 1280, height: 720}
record:
  enabled: true
  retain: {days: 0.5, mode: motion}
  events:
    retain: {default: 30}
cameras:
  door:
    ffmpeg:
      hwaccel_args: preset-vaapi
      inputs:
        - {path: "rtsp://127.0.0.1:8554/door?video&audio", input_args: preset-rtsp-restream, roles: [record]}
        - {path: "rtsp://localhost:8554/door_sub", roles: [detect]}
    onvif: {host: 127.0.0.1, user: admin, password: "a/b"}
    objects:
      track: [person, package]
    zones:
      mat: {coordinates: "320,360,960,360,960,720,320,720", inertia: 3}
  garage:
    enabled: false
    ffmpeg:
      inputs:
        - {path: "rtsp://127.0.0.1:8554/garage", roles: [detect, record]}
  circular:
    ffmpeg:
      inputs:
        - {path: "rtsp://127.0.0.1:8554/loop", roles: [detect]}
