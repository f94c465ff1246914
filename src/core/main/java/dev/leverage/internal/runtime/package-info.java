/**
 * Chooses a device for each job, runs jobs in order, and carries their progress, notes and
 * cancellation. It holds no mathematics. Depends on {@code backend}.
 */
@NullMarked
package dev.leverage.internal.runtime;

import org.jspecify.annotations.NullMarked;
