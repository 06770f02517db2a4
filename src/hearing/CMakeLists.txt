watchword_module(hearing THREADED USES speech store)
