/**
 * The command line's files: tables in, columns out. Depends on no other package of the project.
 *
 * <p>{@code SeparatorDetector} and {@code HeaderDetector} find the form of a text file from a
 * {@code Preview} of its first lines. {@code TextReader} or {@code NpyReader} then streams the
 * cells into a {@code TableBuilder}, which keeps the columns that a {@code ColumnSelector} chooses.
 */
@NullMarked
package dev.leverage.cli.io;

import org.jspecify.annotations.NullMarked;
