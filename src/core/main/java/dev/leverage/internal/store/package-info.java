/** Files: the archive of a saved model, and what the command line shares with it. */
@NullMarked
package dev.leverage.internal.store;

import org.jspecify.annotations.NullMarked;
