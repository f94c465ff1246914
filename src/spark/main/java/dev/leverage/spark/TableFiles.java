package dev.leverage.spark;

import dev.leverage.internal.store.SafeText;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import picocli.CommandLine.Option;

/** The options that say how a job reads its tables, and which columns are the features. */
final class TableFiles {
  /** The column that holds the features, under a name that no table is likely to have. */
  static final String FEATURES = "leverage features";

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "NAME",
      description = "The features. Default: every column that has no other use.")
  private List<String> columns = List.of();

  @Option(
      names = "--exclude",
      split = ",",
      paramLabel = "NAME",
      description = "Columns that are no features.")
  private List<String> excluded = List.of();

  @Option(
      names = "--keep",
      split = ",",
      paramLabel = "NAME",
      description = "Copy these columns to the output. They are no features.")
  private List<String> kept = List.of();

  /** CSV with a header if the name ends in .csv or .csv.gz, and otherwise Parquet. */
  static Dataset<Row> read(SparkSession session, String path) {
    return path.toLowerCase(Locale.ROOT).matches(".*\\.csv(\\.gz)?/?")
        ? session
            .read()
            .option("header", true)
            .option("inferSchema", true)
            .option("enforceSchema", false)
            .option("mode", "FAILFAST")
            .csv(path)
        : session.read().parquet(path);
  }

  /** The columns that hold the features, given those with other uses. */
  List<String> featureColumns(StructType schema, List<String> others) {
    List<String> unused = Stream.of(excluded, kept, others).flatMap(List::stream).toList();
    unused.forEach(name -> InputColumns.field(schema, name));
    List<String> chosen =
        (columns.isEmpty() ? List.of(schema.fieldNames()) : columns)
            .stream().filter(name -> !unused.contains(name)).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("no column is left to be a feature");
    }
    return chosen;
  }

  /** Whether one column of vectors or arrays holds them all. */
  static boolean arePacked(StructType schema, List<String> features) {
    DataType type = InputColumns.field(schema, features.get(0)).dataType();
    return features.size() == 1
        && (type instanceof ArrayType || type.equals(SQLDataTypes.VectorType()));
  }

  /** The features as {@link #FEATURES}, some other columns, and if asked the kept ones. */
  Dataset<Row> select(
      Dataset<Row> table, List<String> features, List<String> others, boolean keep) {
    StructType schema = table.schema();
    Column packed =
        arePacked(schema, features)
            ? InputColumns.named(features.get(0))
            : functions.array(
                features.stream().map(name -> number(schema, name)).toArray(Column[]::new));
    Stream<Column> rest =
        Stream.concat(others.stream(), keep ? kept.stream() : Stream.empty())
            .distinct()
            .map(name -> InputColumns.named(InputColumns.field(schema, name).name()));
    return table.select(Stream.concat(Stream.of(packed.as(FEATURES)), rest).toArray(Column[]::new));
  }

  /**
   * The results and then the kept columns, from a table whose own {@code width} columns come first.
   */
  Dataset<Row> output(Dataset<Row> scored, int width) {
    return scored.select(
        Stream.concat(Arrays.stream(scored.columns()).skip(width), kept.stream().distinct())
            .map(InputColumns::named)
            .toArray(Column[]::new));
  }

  private static Column number(StructType schema, String name) {
    DataType type = InputColumns.field(schema, name).dataType();
    if (!(type instanceof NumericType) && !type.equals(DataTypes.BooleanType)) {
      throw new IllegalArgumentException(
          "the column "
              + SafeText.quote(name)
              + " holds "
              + type.simpleString()
              + ", not numbers: mend it, or name it in --keep or --exclude");
    }
    return InputColumns.named(name).cast(DataTypes.DoubleType);
  }
}
