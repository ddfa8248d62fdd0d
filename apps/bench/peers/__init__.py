"""neuro's peers, which the benchmark and the tests share. They need h5py, and their simulator."""
