/**
 * The command line's files: tables in, columns out. Depends on no other package of the project.
 *
 * <p>Text goes from {@code TextSource} through {@code Rows}, with the separator and {@code Layout}
 * that its first lines show. Text and arrays alike end in a {@code TableBuilder}.
 */
@NullMarked
package dev.leverage.cli.io;

import org.jspecify.annotations.NullMarked;
