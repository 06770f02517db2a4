Table{"visit_messages", "visit, receiver, state, remote", 2},
Table{"health_alerts", "problem, details, seen_ms, lasts, relapses, node"},
