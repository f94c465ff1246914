/** Kernel functions and point sets on the host. Depends on no other package of the project. */
@NullMarked
package dev.leverage.internal.kernel;

import org.jspecify.annotations.NullMarked;
