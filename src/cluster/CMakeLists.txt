# Several nodes on one database: leases, placement, signed requests and the balancer's agent.
watchword_module(LIBRARIES boost OpenSSL::Crypto)
