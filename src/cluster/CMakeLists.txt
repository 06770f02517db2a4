# Several nodes on one database: leases, placement, signed requests and the balancer's agent.
watchword_module(COLD LIBRARIES boost OpenSSL::Crypto)
