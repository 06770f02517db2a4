watchword_module(rpc USES base sched)
