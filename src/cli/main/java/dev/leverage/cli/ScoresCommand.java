package dev.leverage.cli;

import dev.leverage.Method;
import dev.leverage.Scores;
import dev.leverage.cli.io.Column;
import dev.leverage.cli.io.Table;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "The leverage score of each row. Exact by default.",
    footer = "  leverage scores points.csv --kernel matern --nu 2.5 --lambda 1e-4 -o scores.csv")
final class ScoresCommand extends ScoringCommand {
  @Override
  Method usualMethod() {
    return Method.exact();
  }

  @Override
  List<Column> columns(Table table, Scores scores) {
    List<Column> columns =
        new ArrayList<>(List.of(rows(table), Column.of("score", scores.values())));
    if (tolerance != null) {
      columns.add(Column.of("lower", scores.lowerBounds()));
      columns.add(Column.of("upper", scores.upperBounds()));
    }
    return columns;
  }
}
