watchword_module(sched THREADED)
