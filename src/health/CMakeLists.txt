watchword_module(health THREADED USES base sched)
