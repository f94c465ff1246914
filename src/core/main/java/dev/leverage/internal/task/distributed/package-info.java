/**
 * The approximate method on a table whose parts lie in other processes. Whoever holds the parts
 * implements {@code SplitTable}. Depends on the other tasks and the layers under them.
 */
@NullMarked
package dev.leverage.internal.task.distributed;

import org.jspecify.annotations.NullMarked;
