# Prometheus alert rules. They expect a job called "watchword" that scrapes each node by its own address.
groups:
  - name: watchword-nodes
    rules:
      - alert: WatchwordUnreachable
        expr: up{job="watchword"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: Check that it runs, and that the scrape's token is still valid.
      - alert: WatchwordUnhealthy
        expr: watchword_healthy == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a problem"
          description: The viewer's status line and /api/v1/health say what it is, and what to do.
      - alert: WatchwordNodeDown
        expr: max by (job) (watchword_nodes{state="down"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Nodes that are down: {{ $value }}"
          description: Their footage is out of reach. Start them, or forget them on the viewer's Diagnostics page.
      - alert: WatchwordDatabaseFailing
        expr: watchword_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its database"
          description: Recording goes on, but history, alerts and changes of settings wait.
      - alert: WatchwordModelNotReady
        expr: watchword_model_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not loaded the model {{ $labels.model }}"
          description: The viewer's banner gives the cause.
      - alert: WatchwordOverloaded
        expr: min_over_time(watchword_overload_step[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps giving up work"
          description: Give cameras a smaller analysis stream, or add cores or a node.

  - name: watchword-cameras
    rules:
      - alert: WatchwordCamerasUnplaced
        expr: min by (job) (watchword_cameras_unplaced) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Cameras that no node runs: {{ $value }}"
          description: They are neither watched nor recorded. The viewer's Diagnostics page names them.
      # A camera that was stopped on purpose is not online either, but it is not retried.
      - alert: WatchwordCameraOffline
        expr: watchword_camera_online == 0 and increase(watchword_camera_restarts_total[3m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} is offline"
          description: Its tile in the viewer gives the cause.
      - alert: WatchwordCameraSendsDamagedFrames
        expr: rate(watchword_camera_frames_corrupt_total[5m]) / rate(watchword_camera_frames_read_total[5m]) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the frames of {{ $labels.camera }} are damaged"
          description: Check its network link.

  - name: watchword-storage
    rules:
      - alert: WatchwordCannotStoreFootage
        expr: watchword_storage_ok == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot store footage"
          description: The disk is full or failing. The viewer's banner gives the cause.
      - alert: WatchwordLosingFootage
        expr: >-
          increase(watchword_stage_failed_total{stage="record"}[10m])
          + increase(watchword_stage_refused_total{stage="record"}[10m])
          + increase(watchword_stage_evicted_total{stage="record"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Some video of {{ $labels.camera }} was not recorded"
          description: The disk is too slow, or a write failed. See the log of {{ $labels.instance }}.
      - alert: WatchwordLosingEvents
        expr: >-
          increase(watchword_stage_failed_total{stage="events"}[10m])
          + increase(watchword_stage_refused_total{stage="events"}[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} did not store some events"
          description: Its log gives the cause.

  - name: watchword-speech
    rules:
      - alert: WatchwordRefusingSpeech
        expr: >-
          sum by (job) (rate(watchword_stage_refused_total{stage="speech"}[5m]))
          / sum by (job) (rate(watchword_stage_offered_total{stage="speech"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of speech requests are refused"
          description: Add a node, use a smaller model, or send what can wait as batch jobs.
      - alert: WatchwordNoNodeTakesSpeech
        expr: max by (job) (watchword_speech_weight) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No node takes speech requests
          description: None has its speech model loaded.
      - alert: WatchwordBatchesStalled
        expr: >-
          max by (job) (watchword_batch_backlog) > 0
          and sum by (job) (increase(watchword_stage_completed_total{stage="batches"}[30m])) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Batch jobs wait, and none has ended for half an hour: {{ $value }}"
          description: They run at low priority, so other speech or overload holds them back.
