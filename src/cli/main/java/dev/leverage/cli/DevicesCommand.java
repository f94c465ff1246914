package dev.leverage.cli;

import dev.leverage.DeviceStatus;
import dev.leverage.Engine;
import picocli.CommandLine.Command;

@Command(
    description = "Each back end and device: usable, or why not and how to mend it.",
    footer = "  leverage devices")
final class DevicesCommand extends Subcommand {
  @Override
  void run() {
    for (DeviceStatus device : Engine.devices()) {
      System.out.println(
          device.backend()
              + (device.index() < 0 ? "" : " " + device.index())
              + ": "
              + (device.usable() ? "usable: " : "not usable: ")
              + device.description());
    }
  }
}
