# yaml-language-server: $schema=watchword.schema.json
#
# A sample configuration. Copy it, put in your cameras, and run:
#
#   ./run schema > watchword.schema.json # So that your editor completes and checks the keys.
#   ./run check --config watchword.yml
#   ./run serve --config watchword.yml
#
# Only a camera's url is required. docs/settings.md has every key and its default.

listen: 127.0.0.1:8420 # Any address but loopback needs an account or a token.
# tls: {certificate: fullchain.pem, key: privkey.pem} # For HTTPS and gRPC.
# token: ${WATCHWORD_TOKEN}
# hosts: [nvr.example.org] # Further names by which browsers reach this server.
data: ./data # Recordings, events and changes made over the API. Paths start at this file's folder.
# key_file: /etc/watchword/secrets.key # Opens the passwords set over the API. By default it is in the data folder.
# database: postgresql://watchword@db.example/watchword # In place of SQLite.

storage: # The oldest footage goes first. With no limit, it takes up to half of the free space.
  max_size: 200GB
  max_age: 14d # Or 2 weeks, 6 months, 1 year.
  # event_footage_age: 2 months # Footage with events stays longer.
  # transcripts: {max_age: 30d}

# hwaccel: vaapi # Or cuda. Decodes video on the GPU.
# device: cuda # Runs models on an NVIDIA GPU. docs/performance.md says what that needs.

detector:
  model: auto # A model's name, or the path of an ONNX file.
  # region: # Looks closely at what moves.
  #   interval: 500ms # Longer costs less CPU, and labels come later.
  # sweep: # Looks at the whole picture now and then.
  #   tiles: 2 # Finds smaller things, for about five times the work.

speech:
  # device: cuda # For this model alone. The detector takes the same key.
  enabled: true # false downloads nothing.
  model: openai/whisper-base # whisper-tiny is quicker, and whisper-small more accurate.
  # language: en # For requests that name none. Otherwise it is detected.
  # keywords: [Watchword, ONVIF] # Names and terms to spell as given.
  # max_wait: 10s # Refuse files while more work than this waits.
  # grpc: 50051 # A port alone is on loopback.
  # wyoming: 0.0.0.0:10300 # For Home Assistant,
  # wyoming_clients: [192.168.1.20] # which must be named, since that protocol has no login.

# shares: {cameras: 50%, speech: 25%} # Of the CPU, when both want more than there is.

cameras:
  gate:
    url: rtsp://camera.example/main # Shown in the viewer, without re-encoding.
    analysis_url: rtsp://camera.example/sub # Analysed instead. A small stream is far cheaper to decode.
    username: admin
    # password: ${GATE_PASSWORD} # From the environment. Put a password typed here in 'single quotes'.
    # onvif_url: http://camera.example/onvif/device_service # For pan, tilt and zoom, with the same login.
    labels: [person, car] # Add "unknown" for moving things that have none of these.
    record: events # The default. Or continuous, or manual.
    # recording: {pre_roll: 5s, post_roll: 10s, audio: false}
    # transcribe: true # Makes what it hears searchable. Recording speech may need consent.
    # watchwords: [help, open the gate]
    # speakers: true # Tells the voices apart.

    # Points are [x, y], as fractions of the picture from its top left corner.
    zones:
      porch:
        polygon: [[0.1, 0.5], [0.4, 0.5], [0.4, 1], [0.1, 1]]
        dwell: 10s # Also raise zone.dwell for what stays this long.
    lines:
      door: {from: [0.5, 0], to: [0.5, 1]}
    motion:
      masks: # Motion here is ignored: a clock, a tree, a busy road.
        - [[0, 0], [0.3, 0], [0.3, 0.06], [0, 0.06]]
    # privacy_masks: # Blacked out in analysis, and in every picture and video that is served.
    #   - [[0.8, 0], [1, 0], [1, 0.4], [0.8, 0.4]]

alerts: # docs/alerts.md has the payloads and topics.
  # public_url: https://nvr.example.org # Starts the links in alerts.
  rules:
    night: # Each filter that is left out matches anything.
      types: [zone.enter]
      labels: [person]
      zones: [porch]
      schedule: {days: mon-fri, from: 22:00, to: 6:00}
      # time_zone: Europe/Berlin # The server's by default.
      cooldown: 5m # For each camera.
  # webhooks:
  #   home:
  #     url: https://home.example.org/hook
  #     secret: ${HOOK_SECRET} # Signs each request.
  # mqtt: # Home Assistant finds the cameras by itself.
  #   url: mqtt://broker.example # mqtts:// for TLS.
  #   username: watchword
  #   password: ${MQTT_PASSWORD}
  #   switches: true # Lets any of the broker's clients turn cameras and rules on and off.
