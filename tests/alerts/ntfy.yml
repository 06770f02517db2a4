# The ntfy server that the tests send to.
channels: [conda-forge]
dependencies: [ntfy=2.21]
