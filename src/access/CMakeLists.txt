# Accounts, sessions, tokens and cameras' certificates, and the one gate for HTTP and gRPC.
watchword_module(THREADED LIBRARIES PkgConfig::SODIUM PkgConfig::UTF8PROC)
