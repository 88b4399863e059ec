package io.lakereplay.testing;

import java.io.File;
import java.util.Arrays;
import org.apache.flink.client.deployment.application.ApplicationClusterEntryPoint;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.entrypoint.ClusterEntrypoint;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;

/**
 * Flink's application mode, for a jar and its arguments. The entry point behind {@code
 * standalone-job.sh} ships only with a distribution; it extends the same class.
 */
public final class ApplicationEntryPoint extends ApplicationClusterEntryPoint {
  private ApplicationEntryPoint(Configuration settings, PackagedProgram program) {
    super(settings, program, StandaloneResourceManagerFactory.getInstance());
  }

  public static void main(String[] arguments) throws Exception {
    Configuration settings = GlobalConfiguration.loadConfiguration();
    FileSystem.initialize(settings, PluginUtils.createPluginManagerFromRootFolder(settings));
    PackagedProgram program =
        PackagedProgram.newBuilder()
            .setJarFile(new File(arguments[0]))
            .setArguments(Arrays.copyOfRange(arguments, 1, arguments.length))
            .setConfiguration(settings)
            .build();
    configureExecution(settings, program);
    ClusterEntrypoint.runClusterEntrypoint(new ApplicationEntryPoint(settings, program));
  }
}
