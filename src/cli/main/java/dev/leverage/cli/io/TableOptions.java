package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.leverage.internal.store.NpyHeader;
import dev.leverage.internal.store.SafeText;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options of every command that reads a table, as a picocli mixin.
 *
 * <p>Bad input, a missing file included, is an {@link IllegalArgumentException}. Any other failure
 * to read is an {@link UncheckedIOException}.
 */
public final class TableOptions {
  /** From this size, a file's columns are allocated at once. Pipes and devices have size 0. */
  private static final int LARGE_BYTES = 1 << 20;

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "COLUMN",
      description = "The features, by name or by number from 1. Default: all with numbers.")
  private List<String> columns = new ArrayList<>();

  @Option(
      names = "--exclude",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that are no features, such as a label.")
  private List<String> exclude = new ArrayList<>();

  @Option(
      names = "--drop-missing",
      description = "Skip rows with a cell that is not a finite number.")
  private boolean dropMissing;

  @Option(
      names = "--separator",
      paramLabel = "SEP",
      description = "comma, semicolon, tab, space or one character. Default: detected.")
  private @Nullable String separator;

  @Option(
      names = "--decimal",
      paramLabel = "MARK",
      description = "point or comma. Default: detected.")
  private @Nullable String decimal;

  @Option(
      names = "--header",
      paramLabel = "yes|no",
      description = "Whether the first line names the columns. Default: detected.")
  private @Nullable String header;

  @Option(names = "--skip-lines", paramLabel = "N", description = "Pass over the first N lines.")
  private int skipLines;

  @Option(names = "--max-rows", paramLabel = "N", description = "Read only the first N data rows.")
  private @Nullable Integer maxRows;

  // Applied to both files, the last three would lose rows of one.

  @Option(
      names = "--query-header",
      paramLabel = "yes|no",
      description = "--header for a file of queries or landmarks.")
  private @Nullable String queryHeader;

  @Option(
      names = "--query-skip-lines",
      paramLabel = "N",
      description = "--skip-lines for that file.")
  private int querySkipLines;

  @Option(names = "--query-max-rows", paramLabel = "N", description = "--max-rows for that file.")
  private @Nullable Integer queryMaxRows;

  private boolean standardInputRead;
  private @Nullable String queryFile;

  /** Creates the defaults, for picocli to fill in. */
  public TableOptions() {}

  /**
   * Reads a table of at least one row.
   *
   * @param file a path, or {@code -} for standard input
   * @param extraColumns names or numbers of columns to read that are no features
   * @param notes takes each line that the user should see about how the file was read
   */
  public Table read(String file, List<String> extraColumns, Consumer<String> notes) {
    InputFile input = describe(file, header, skipLines, maxRows, "--", notes);
    return open(file, new ColumnSelector.ByOptions(columns, exclude, extraColumns), input);
  }

  /**
   * Reads the features of {@code training} from another file, which may have no rows. They are
   * matched by name if both files have a header, and otherwise by position.
   */
  public Table readQueries(String file, Table training, Consumer<String> notes) {
    if (queryFile != null
        && !queryFile.equals(file)
        && (querySkipLines != 0 || queryMaxRows != null)) {
      throw new IllegalArgumentException(
          "--query-skip-lines and --query-max-rows would cut both %s and %s."
                  .formatted(SafeText.path(queryFile), SafeText.path(file))
              + " Remove those lines from the file instead.");
    }
    queryFile = file;
    InputFile input = describe(file, queryHeader, querySkipLines, queryMaxRows, "--query-", notes);
    return open(file, new ColumnSelector.AsInTraining(training), input);
  }

  /**
   * Reads a command's one file as queries. The options for a table and for queries both apply to
   * it.
   */
  public Table readForModel(String file, Table training, Consumer<String> notes) {
    if (!columns.isEmpty() || !exclude.isEmpty()) {
      throw new IllegalArgumentException(
          "the model knows its columns: leave out --columns and --exclude");
    }
    InputFile input =
        describe(
            file,
            header == null ? queryHeader : header,
            skipLines == 0 ? querySkipLines : skipLines,
            maxRows == null ? queryMaxRows : maxRows,
            "--",
            notes);
    return open(file, new ColumnSelector.AsInTraining(training), input);
  }

  private Table open(String path, ColumnSelector selector, InputFile file) {
    try {
      if (path.equals("-")) {
        if (standardInputRead) {
          throw file.error("it can be read only once. Give the other table as a file.");
        }
        standardInputRead = true;
        return parse(System.in, null, selector, file);
      }
      try (FileInputStream in = new FileInputStream(path)) {
        boolean large = new File(path).length() >= LARGE_BYTES;
        return parse(in, large ? in.getChannel() : null, selector, file);
      }
    } catch (FileNotFoundException e) {
      throw file.error(
          new File(path).isDirectory()
              ? "this is a directory, not a file."
              : new File(path).exists() ? "permission to read it is denied." : "no such file.");
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file.name() + ": " + SafeText.cause(e), e);
    }
  }

  private static Table parse(
      InputStream raw, @Nullable FileChannel channel, ColumnSelector selector, InputFile file)
      throws IOException {
    PushbackInputStream in = new PushbackInputStream(raw, NpyHeader.MAGIC.length());
    byte[] start = in.readNBytes(NpyHeader.MAGIC.length());
    in.unread(start);
    return new String(start, ISO_8859_1).equals(NpyHeader.MAGIC)
        ? NpyReader.read(in, channel, selector, file)
        : TextReader.read(in, channel, selector, file);
  }

  private InputFile describe(
      String file,
      @Nullable String hasHeader,
      int skip,
      @Nullable Integer rows,
      String prefix,
      Consumer<String> notes) {
    if (skip < 0 || (rows != null && rows < 0)) {
      throw new IllegalArgumentException(
          prefix + (skip < 0 ? "skip-lines" : "max-rows") + " must not be negative.");
    }
    if (hasHeader != null && !hasHeader.equals("yes") && !hasHeader.equals("no")) {
      throw invalid(prefix + "header", "yes or no", hasHeader);
    }
    return new InputFile(
        file.equals("-") ? "standard input" : SafeText.path(file),
        separator == null ? 0 : separator(separator),
        decimal == null ? 0 : decimal(decimal),
        hasHeader == null ? null : hasHeader.equals("yes"),
        skip,
        rows,
        dropMissing,
        prefix,
        notes);
  }

  private static char separator(String word) {
    return switch (word) {
      case "comma" -> ',';
      case "semicolon" -> ';';
      case "tab", "\\t" -> '\t';
      case "space", "whitespace" -> RowReader.WHITESPACE;
      default -> {
        if (word.length() != 1 || !RowReader.canSeparate(word.charAt(0))) {
          throw invalid(
              "--separator", "comma, semicolon, tab, space or a character such as |", word);
        }
        yield word.charAt(0);
      }
    };
  }

  private static char decimal(String word) {
    return switch (word) {
      case "point", "." -> '.';
      case "comma", "," -> ',';
      default -> throw invalid("--decimal", "point or comma", word);
    };
  }

  private static IllegalArgumentException invalid(String option, String allowed, String given) {
    return new IllegalArgumentException(
        option + " must be " + allowed + ", not " + SafeText.quote(given) + ".");
  }
}
