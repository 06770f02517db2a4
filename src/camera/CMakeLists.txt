watchword_module(camera THREADED USES sched media vision store config archive hearing)
