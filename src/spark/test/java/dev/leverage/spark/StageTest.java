package dev.leverage.spark;

import static dev.leverage.testing.Checks.assertClose;
import static dev.leverage.testing.Checks.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.BackendKind;
import dev.leverage.Engine;
import dev.leverage.Fit;
import dev.leverage.Kernel;
import dev.leverage.ModelInfo;
import dev.leverage.Points;
import dev.leverage.Regression;
import dev.leverage.testing.Cases;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkException;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objenesis.ObjenesisStd;

/** The stage and the job as their users see them, in one process, with Kryo as the serialiser. */
class StageTest {
  private static final int N = 200;
  private static final double[][] POINTS = Cases.normal(N, 2, 1);
  private static final double[][] NEW = Cases.normal(30, 2, 2);
  private static final Kernel KERNEL = Kernel.matern(1.5, 2);

  @TempDir static Path scratch;
  private static SparkSession session;
  private static Engine engine;

  @BeforeAll
  static void start() {
    session =
        Sessions.local(scratch)
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .getOrCreate();
    engine = Engine.open(BackendKind.CPU);
  }

  @AfterAll
  static void stop() {
    session.stop();
    engine.close();
  }

  private static Dataset<Row> table(List<Row> rows) {
    return session.createDataFrame(rows, Sessions.SCHEMA);
  }

  private static Dataset<Row> table(double[][] points) {
    return table(Sessions.rows(points));
  }

  /** With every row as a landmark, only rounding is left. */
  private static LeverageEstimator estimator() {
    return new LeverageEstimator().setLengthScales(2).setLambda(0.1).setLandmarks(N);
  }

  private static double[] exactScores(Points points) {
    return engine.scores(points, KERNEL, 0.1).values();
  }

  private static Path csv(String name, double[][] points, String more) throws IOException {
    return Files.writeString(
        scratch.resolve(name),
        IntStream.range(0, points.length)
            .mapToObj(
                i ->
                    i
                        + ","
                        + points[i][0]
                        + ","
                        + Sessions.label(points[i])
                        + ","
                        + points[i][1]
                        + "\n")
            .collect(Collectors.joining("", "id,a.1,y,b\n", more)));
  }

  private static void submit(String line) {
    Submit.run(line.replace("@", scratch + "/").split(" ", -1));
  }

  @Test
  void oneFitGivesScoresLeverageAndDensityOfDenseAndSparseRows() {
    double[][] points = Cases.normal(N, 2, 3);
    IntStream.range(0, N / 2).forEach(i -> points[i][i % 2] = 0);
    List<Row> rows = Sessions.rows(points);
    IntStream.range(0, N / 2)
        .forEach(i -> rows.set(i, RowFactory.create(i, Vectors.dense(points[i]).toSparse(), 0.0)));
    LeverageModel model = estimator().fit(table(rows));
    assertClose(
        exactScores(Points.of(points)),
        Sessions.column(model.transform(table(rows)), "score", N),
        1e-6);
    try (Fit exact = engine.fit(Points.of(points), KERNEL, 0.1)) {
      Dataset<Row> leverage = model.setTask("christoffel").transform(table(NEW));
      assertClose(
          exact.leverage(Points.of(NEW)).values(), Sessions.column(leverage, "leverage", 30), 1e-6);
      Dataset<Row> density = model.setTask("density").transform(table(NEW));
      assertClose(
          exact.density(Points.of(NEW)).values(), Sessions.column(density, "density", 30), 1e-5);
      assertEquals(30, density.where("in_support").count());
    }
    assertRefused(() -> model.setTask("outliers").transform(table(NEW)), "cannot give outliers");
  }

  @Test
  void weightsCountAsGivenAndARowOfWeightZeroScoresZero() {
    Dataset<Row> table = table(POINTS).selectExpr("*", "id % 4 as w");
    double[] weights = IntStream.range(0, N).mapToDouble(i -> i % 4).toArray();
    assertArrayEquals(
        exactScores(Points.of(POINTS).withWeights(weights)),
        Sessions.column(estimator().setWeightCol("w").fit(table).transform(table), "score", N),
        1e-7);
    assertRefused(
        () -> estimator().setWeightCol("w").fit(table(POINTS).selectExpr("*", "id - 1 as w")),
        "weight -1.0 is negative");
  }

  @Test
  void aFewHeavyRowsGiveAWarning() {
    Dataset<Row> table = table(POINTS).selectExpr("*", "if(id = 0, 1000, 1) as w", "1 as even");
    assertTrue(
        estimator().setWeightCol("w").fit(table).warnings().toString().contains("167 times"));
    assertFalse(
        estimator()
            .setWeightCol("even")
            .fit(table)
            .warnings()
            .toString()
            .contains("times the mean"));
  }

  @Test
  void outliersAreFlaggedWithTheirOwnDefaults() {
    LeverageModel model = new LeverageEstimator().setTask("outliers").fit(table(POINTS));
    List<Row> answers =
        model
            .transform(table(new double[][] {{0, 0}, {9, 9}}))
            .select("outlier", "p_value")
            .collectAsList();
    assertEquals(List.of(false, true), answers.stream().map(row -> row.getBoolean(0)).toList());
    assertEquals(1.0 / 41, answers.get(1).getDouble(1));
    assertTrue(model.notes().toString().contains("at lambda 0.01,"));
  }

  @Test
  void aPipelineIsSavedAndLoadedBeforeAndAfterItIsFitted() throws IOException {
    Dataset<Row> table =
        session
            .read()
            .option("header", true)
            .option("inferSchema", true)
            .csv(csv("pipeline.csv", POINTS, "").toString())
            .withColumnRenamed("a.1", "a");
    PipelineStage[] stages = {
      new VectorAssembler().setInputCols(new String[] {"a", "b"}).setOutputCol("x"),
      estimator().setTask("regress").setFeaturesCol("x").setLabelCol("y").setOutputPrefix("ridge_")
    };
    new Pipeline().setStages(stages).save(scratch + "/unfitted");
    Pipeline.load(scratch + "/unfitted").fit(table).save(scratch + "/fitted");
    Dataset<Row> predicted = PipelineModel.load(scratch + "/fitted").transform(table);
    double[] y = Arrays.stream(POINTS).mapToDouble(Sessions::label).toArray();
    Regression exact =
        engine.regress(
            Points.of(POINTS), y, KERNEL, 0.1, Regression.Options.defaults().withIntercept());
    assertClose(exact.fitted(), Sessions.column(predicted, "ridge_prediction", N), 1e-6);
    assertTrue(predicted.schema().apply("x").metadata().contains("ml_attr"));
    try (Stream<Path> files = Files.walk(scratch.resolve("fitted"))) {
      Path file = files.filter(path -> path.endsWith("model.zip")).findFirst().orElseThrow();
      assertEquals(List.of("a", "b"), ModelInfo.read(file).columns());
      assertClose(
          exact.fitted(), engine.load(file, Regression.class).predict(Points.of(POINTS)), 1e-6);
    }
  }

  @Test
  void invalidRowsAreRefusedSkippedOrKept() {
    List<Row> rows = Sessions.rows(POINTS);
    rows.add(0, RowFactory.create(-1, null, 0.0));
    rows.add(50, RowFactory.create(-2, Vectors.dense(0, Double.NaN), 0.0));
    rows.add(
        RowFactory.create(
            -3, Vectors.sparse(2, new int[] {0}, new double[] {Double.POSITIVE_INFINITY}), 0.0));
    Dataset<Row> table = table(rows).coalesce(1);
    assertRefused(() -> estimator().fit(table), "row 1 of partition 0: the features are null");
    LeverageModel model = estimator().setHandleInvalid("skip").fit(table);
    // The first of these partitions has no valid row.
    Dataset<Row> twice = table(rows.subList(0, 1)).union(table);
    assertTrue(
        estimator()
            .setHandleInvalid("skip")
            .fit(twice)
            .notes()
            .contains("rows left out of the fit for a null, a NaN or an infinity: 4"));
    double[] exact = exactScores(Points.of(POINTS));
    assertClose(exact, Sessions.column(model.transform(table), "score", N), 1e-6);
    Dataset<Row> kept = model.setHandleInvalid("keep").transform(table);
    assertEquals(3, kept.where("id < 0 and score is null").count());
    assertClose(exact, Sessions.column(kept.where("id >= 0"), "score", N), 1e-6);
    Exception failure =
        assertThrows(
            SparkException.class,
            () -> model.setHandleInvalid("error").transform(table).collectAsList());
    assertTrue(failure.getMessage().contains("the features are null"));
    Dataset<Row> arrays =
        session.sql(
            "select * from values (0, array(1, 2)), (1, array(1, null)), (2, array(0, 1)) t(id, features)");
    Dataset<Row> scored = estimator().setHandleInvalid("keep").fit(arrays).transform(arrays);
    assertEquals(
        List.of(RowFactory.create(1)), scored.where("score is null").select("id").collectAsList());
    Dataset<Row> noLabel = table(POINTS).selectExpr("features", "if(id = 3, null, label) as label");
    assertRefused(() -> estimator().setTask("regress").fit(noLabel), "the label is null");
  }

  @Test
  void wideRowsAreScoredInSeveralBlocksAndKeepTheirOrder() {
    LeverageModel model = estimator().fit(table(POINTS));
    Dataset<Row> wide =
        table(POINTS).coalesce(1).selectExpr("*", "repeat('x', 800000 + id) as text");
    List<Row> scored = model.transform(wide).selectExpr("score", "length(text)").collectAsList();
    assertClose(
        exactScores(Points.of(POINTS)),
        scored.stream().mapToDouble(row -> row.getDouble(0)).toArray(),
        1e-6);
    assertEquals(800_000 + N - 1, scored.get(N - 1).getInt(1));
  }

  @Test
  void badTablesAndSettingsAreRefused() {
    Dataset<Row> table = table(POINTS);
    assertRefused(
        () -> estimator().setFeaturesCol("x").fit(table), "no column 'x'", "id, features");
    assertRefused(() -> estimator().setFeaturesCol("id").fit(table), "must hold vectors");
    assertRefused(() -> estimator().fit(table.withColumnRenamed("label", "Score")), "outputPrefix");
    assertRefused(() -> estimator().fit(table.limit(0)), "there are no points");
    assertRefused(() -> estimator().setLambda(0).fit(table), "lambda must be positive");
    assertRefused(() -> estimator().setKernel("gaussian").setNu(2).fit(table), "nu belongs");
    assertRefused(() -> estimator().setLengthScales(1, 2, 3).fit(table), "3 length scales for 2");
    assertRefused(
        () -> estimator().fit(table.union(table(new double[][] {{1, 2, 3}}))),
        "features, where others have");
  }

  @Test
  void theJobReadsCsvAndParquetAndSavesAModel() throws IOException {
    csv("in.csv", POINTS, N + ",1,1,\n");
    String fit = " --keep id --length-scale 2 --lambda 0.1 --landmarks 200 --drop-missing";
    submit("scores @in.csv --exclude y -o @scores --save @scores.zip" + fit);
    Dataset<Row> scores = session.read().parquet(scratch + "/scores");
    assertArrayEquals(new String[] {"score", "id"}, scores.columns());
    assertClose(exactScores(Points.of(POINTS)), Sessions.column(scores, "score", N), 1e-6);
    assertEquals(List.of("a.1", "b"), ModelInfo.read(scratch.resolve("scores.zip")).columns());

    table(POINTS).write().parquet(scratch + "/train");
    table(NEW).drop("label").write().parquet(scratch + "/new");
    submit("regress @train --target label --at @new -o @predicted" + fit);
    double[] y = Arrays.stream(POINTS).mapToDouble(Sessions::label).toArray();
    assertClose(
        engine.regress(Points.of(POINTS), y, KERNEL, 0.1).predict(Points.of(NEW)),
        Sessions.column(session.read().parquet(scratch + "/predicted"), "prediction", 30),
        1e-6);
  }

  @Test
  void theJobReadsCsvAsTheCommandLineDoes() throws IOException {
    Files.writeString(
        scratch.resolve("saved.csv"),
        """
        ,id,text,x,flag,w
        0,007,"say ""hi"", then",1,true,1
        1,7,"C:\\",2,False,2
        2,8,gap,NA,false,1
        3,1e3,NA,4,TRUE,3
        """);
    submit(
        "scores @saved.csv --keep id,text,w --weights w --drop-missing --length-scale 2 --lambda 0.1 -o @saved");
    List<Row> rows = session.read().parquet(scratch + "/saved").collectAsList();
    assertEquals(
        List.of("007 say \"hi\", then 1", "7 C:\\ 2", "1e3 NA 3"),
        rows.stream().map(row -> row.get(1) + " " + row.get(2) + " " + row.get(3)).toList());
    assertClose(
        exactScores(
            Points.of(new double[][] {{1, 1}, {2, 0}, {4, 1}}).withWeights(new double[] {1, 2, 3})),
        rows.stream().mapToDouble(row -> row.getDouble(0)).toArray(),
        1e-6);
  }

  @Test
  void aKeptColumnMayBeAFeatureOrBeOnlyInTheSecondTable() throws IOException {
    session
        .range(9)
        .selectExpr("id as __index_level_0__", "id as a", "id % 2 as b")
        .write()
        .parquet(scratch + "/indexed");
    csv("asked.csv", NEW, "");
    submit(
        "christoffel @indexed --exclude a --at @asked.csv --keep id -o @asked --save @asked.zip");
    assertEquals(List.of("b"), ModelInfo.read(scratch.resolve("asked.zip")).columns());
    submit("scores @indexed --columns a,b --keep a -o @both --save @both.zip");
    assertEquals(List.of("a", "b"), ModelInfo.read(scratch.resolve("both.zip")).columns());
  }

  @Test
  void theJobPrintsTheWarningsOfItsQueries() throws IOException {
    csv("rough.csv", POINTS, "");
    String printed = printedBy("christoffel @rough.csv --keep id --landmarks 10 -o @rough");
    assertTrue(printed.contains("of 200 queries lie too far from the landmarks"), printed);
    assertFalse(printed.contains("left out"), printed);
  }

  @Test
  void theJobCountsTheRowsThatItLeavesOutOfEachTable() throws IOException {
    csv("one-gap.csv", POINTS, N + ",1,1,\n");
    csv("two-gaps.csv", NEW, "30,1,1,\n31,NA,1,1\n");
    String printed =
        printedBy("christoffel @one-gap.csv --at @two-gaps.csv --keep id --drop-missing -o @gaps");
    assertEquals(
        List.of(
            "leverage: rows left out of the fit for a null, a NaN or an infinity: 1",
            "leverage: rows left out of the results for a null, a NaN or an infinity: 2"),
        printed.lines().filter(line -> line.contains("left out")).toList());
    assertEquals(NEW.length, session.read().parquet(scratch + "/gaps").count());
  }

  @Test
  void aHeartbeatMayReadWarningsWhoseFieldsAreNotYetDeserialised() {
    RowWarnings blank = new ObjenesisStd().newInstance(RowWarnings.class);
    assertTrue(blank.isZero());
    assertEquals(List.of(), blank.value());
  }

  private String printedBy(String job) {
    PrintStream usual = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setErr(new PrintStream(printed, true, UTF_8));
    try {
      submit(job);
    } finally {
      System.setErr(usual);
    }
    return printed.toString(UTF_8);
  }

  @Test
  void theJobRefusesBadInputBeforeItWrites() throws IOException {
    csv("gap.csv", POINTS, N + ",1,1,\n");
    csv("word.csv", POINTS, N + ",one,1,1\n");
    assertRefused(() -> submit("scores @gap.csv -o @none"), "feature 4 is null", "--drop-missing");
    assertRefused(() -> submit("scores @word.csv -o @none"), "feature 2 is null, infinite or not");
    Files.writeString(scratch.resolve("names.csv"), "name,x\nash,1\nelm,2\n");
    assertRefused(() -> submit("scores @names.csv --drop-missing -o @none"), "'name' holds text");
    Files.writeString(scratch.resolve("ragged.csv"), "name,x\nash,1\nelm,7,2\n");
    assertRefused(
        () -> submit("scores @ragged.csv --exclude name -o @none"), "ragged.csv", "elm,7,2");
    Files.writeString(scratch.resolve("bare.csv"), "0.5,-1e3\n1,2\n");
    assertRefused(() -> submit("scores @bare.csv -o @none"), "names its columns");
    Files.writeString(scratch.resolve("empty.csv"), "x,z\n");
    assertRefused(() -> submit("scores @empty.csv -o @none"), "there are no points");
    Files.writeString(scratch.resolve("text.txt"), "x,z\n1,2\n");
    assertRefused(() -> submit("scores @text.txt -o @none"), "not a Parquet file");
    assertRefused(() -> submit("scores nowhere:/table -o @none"), "nowhere");
    csv("whole.csv", POINTS, "");
    assertRefused(
        () -> submit("christoffel @whole.csv --at @gap.csv -o @none"), "feature 4 is null");
    assertRefused(() -> submit("scores @gap.csv --keep key -o @none"), "no column 'key'");
    assertRefused(() -> submit("scores @absent -o @none"), "does not exist");
    assertRefused(() -> submit("scores @gap.csv -o @gap.csv"), "exists already");
    assertRefused(() -> submit("scores @gap.csv --save @absent/model.zip"), "cannot write");
    assertRefused(() -> submit("scores @gap.csv --save @gap.csv"), "other files");
    assertRefused(() -> submit("regress @gap.csv -o @none"), "needs --target");
    assertRefused(() -> submit("tune @gap.csv -o @none"), "the task is one of");
    assertFalse(Files.exists(scratch.resolve("none")));
  }
}
