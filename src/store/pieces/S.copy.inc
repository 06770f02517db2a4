Table{"track_traits",
      "event, camera, end_ms, label, stay_ms, marks, cells, zones, upper_l, upper_a, upper_b, lower_l, lower_a, "
      "lower_b, colours, trail, look"},
Table{"undescribed_tracks", "event, camera, due_ms"},
