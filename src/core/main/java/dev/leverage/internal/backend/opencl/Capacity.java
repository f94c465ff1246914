package dev.leverage.internal.backend.opencl;

/**
 * What a device reports that it can hold.
 *
 * @param cpu whether a work-group runs on one core of a CPU
 * @param memoryBytes the device's memory
 * @param bufferBytes the largest buffer
 * @param localBytes the local memory of a work-group
 * @param groupSize the most work-items in a one-dimensional work-group
 */
record Capacity(boolean cpu, long memoryBytes, long bufferBytes, long localBytes, int groupSize) {}
