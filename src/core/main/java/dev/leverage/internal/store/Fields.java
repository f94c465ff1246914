package dev.leverage.internal.store;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One object of a manifest. Reading a field that is missing or of another type is refused. */
public final class Fields {
  private final JsonObject json;

  Fields(JsonObject json) {
    this.json = json;
  }

  JsonObject json() {
    return json;
  }

  public Fields put(String key, String value) {
    json.addProperty(key, value);
    return this;
  }

  public Fields put(String key, Number value) {
    json.addProperty(key, value);
    return this;
  }

  public Fields put(String key, boolean value) {
    json.addProperty(key, value);
    return this;
  }

  public Fields put(String key, List<String> values) {
    JsonArray array = new JsonArray();
    values.forEach(array::add);
    json.add(key, array);
    return this;
  }

  public boolean has(String key) {
    return json.has(key);
  }

  /** The object of this name, which is made if there is none. */
  public Fields section(String key) {
    if (!json.has(key)) {
      json.add(key, new JsonObject());
    }
    if (json.get(key) instanceof JsonObject object) {
      return new Fields(object);
    }
    throw wrong(key);
  }

  public String text(String key) {
    return primitive(key, json.get(key), JsonPrimitive::isString).getAsString();
  }

  public boolean flag(String key) {
    return primitive(key, json.get(key), JsonPrimitive::isBoolean).getAsBoolean();
  }

  /** A finite number. */
  public double number(String key) {
    return number(key, -Double.MAX_VALUE, Double.MAX_VALUE);
  }

  public double positive(String key) {
    return number(key, Double.MIN_VALUE, Double.MAX_VALUE);
  }

  public double number(String key, double least, double most) {
    double value = primitive(key, json.get(key), JsonPrimitive::isNumber).getAsDouble();
    if (!(value >= least && value <= most)) {
      throw wrong(key);
    }
    return value;
  }

  public long whole(String key) {
    String digits = primitive(key, json.get(key), JsonPrimitive::isNumber).getAsString();
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw wrong(key);
    }
  }

  public int count(String key, int least, int most) {
    long value = whole(key);
    if (value < least || value > most) {
      throw wrong(key);
    }
    return (int) value;
  }

  public List<String> texts(String key) {
    if (json.get(key) instanceof JsonArray array) {
      return array.asList().stream()
          .map(item -> primitive(key, item, JsonPrimitive::isString).getAsString())
          .toList();
    }
    throw wrong(key);
  }

  /** Every field as text, in order. */
  public Map<String, String> asText() {
    Map<String, String> all = new LinkedHashMap<>();
    json.asMap()
        .forEach((key, value) -> all.put(key, primitive(key, value, any -> true).getAsString()));
    return Collections.unmodifiableMap(all);
  }

  /** The refusal of a field. */
  public DamagedException wrong(String key) {
    return new DamagedException(
        "the manifest's "
            + SafeText.quote(key)
            + " is "
            + (json.has(key) ? "not valid" : "missing"));
  }

  private JsonPrimitive primitive(
      String key, @Nullable JsonElement value, Predicate<JsonPrimitive> type) {
    if (value instanceof JsonPrimitive primitive && type.test(primitive)) {
      return primitive;
    }
    throw wrong(key);
  }
}
