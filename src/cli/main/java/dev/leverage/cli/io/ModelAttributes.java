package dev.leverage.cli.io;

import dev.leverage.ModelInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The attributes of a saved model, sorted by whose they are. In the file, those of the command line
 * have a prefix, so that a user of the library is free to choose any other key.
 *
 * @param options the options that shape a model's answers
 * @param layout what {@link Layout} keeps
 * @param users all others
 */
public record ModelAttributes(
    Map<String, String> options, Map<String, String> layout, Map<String, String> users) {
  private static final String PREFIX = "leverage.";

  /** Returns the attributes to save with a model of this table. */
  public static Map<String, String> toSave(Table training, Map<String, String> options) {
    Map<String, String> saved = new HashMap<>();
    options.forEach((key, value) -> saved.put(PREFIX + key, value));
    Layout.attributes(training).forEach((key, value) -> saved.put(PREFIX + key, value));
    return saved;
  }

  /** Sorts a model's attributes. */
  public static ModelAttributes of(ModelInfo model) {
    Map<String, String> all = model.attributes();
    // The command line's first models have these three keys, and no prefix on any.
    boolean bare = all.keySet().containsAll(List.of(Layout.WIDTH, Layout.POSITIONS, Layout.HEADER));
    String prefix = bare ? "" : PREFIX;
    ModelAttributes sorted = new ModelAttributes(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    all.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            String own = key.substring(prefix.length());
            (Layout.owns(own) ? sorted.layout : sorted.options).put(own, value);
          } else {
            sorted.users.put(key, value);
          }
        });
    return sorted;
  }
}
