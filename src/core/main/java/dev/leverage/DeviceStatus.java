package dev.leverage;

/**
 * One device of a back end, or the reason why the back end has none.
 *
 * @param backend the back end
 * @param index the number that selects the device in {@link Engine#open(BackendKind, int)}, or -1
 *     where the back end as a whole is unusable
 * @param usable whether an engine can be opened on it
 * @param description the device's name and libraries, or why it is unusable and how to mend that
 */
public record DeviceStatus(BackendKind backend, int index, boolean usable, String description) {}
