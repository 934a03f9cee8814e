"""What every other package stands on: kernels, the block runner, bitsets, errors and messages."""
