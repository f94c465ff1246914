/** The ranking and flagging of outliers. Depends on {@code task} and the layers under it. */
@NullMarked
package dev.leverage.internal.task.outliers;

import org.jspecify.annotations.NullMarked;
