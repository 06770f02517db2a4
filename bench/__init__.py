"""The benchmarks, and the cameras, servers and scores that they share with the end-to-end tests."""
