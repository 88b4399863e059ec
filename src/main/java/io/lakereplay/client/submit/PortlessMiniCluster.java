package io.lakereplay.client.submit;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.blob.BlobServer;
import org.apache.flink.runtime.blob.TransientBlobService;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.dispatcher.DispatcherRestEndpoint;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.component.DefaultDispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponent;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.leaderelection.LeaderElection;
import org.apache.flink.runtime.metrics.MetricRegistry;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.ResourceManagerGateway;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.rest.RestEndpointFactory;
import org.apache.flink.runtime.rest.handler.RestHandlerConfiguration;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.rest.handler.legacy.metrics.MetricFetcher;
import org.apache.flink.runtime.rpc.FatalErrorHandler;
import org.apache.flink.runtime.rpc.RpcUtils;
import org.apache.flink.runtime.scheduler.ExecutionGraphInfo;
import org.apache.flink.runtime.security.token.DelegationTokenManager;
import org.apache.flink.runtime.webmonitor.WebMonitorEndpoint;
import org.apache.flink.runtime.webmonitor.retriever.LeaderGatewayRetriever;
import org.apache.flink.runtime.webmonitor.retriever.MetricQueryServiceRetriever;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;
import org.jspecify.annotations.Nullable;

/**
 * A MiniCluster that listens on no socket once it has started.
 *
 * <p>RPC and data exchange are local with a single TaskManager. Flink cannot start without binding
 * a REST endpoint and a BLOB server, and neither authenticates its clients. So both bind to
 * loopback and are closed before {@link #start} returns, and the REST endpoint has no handlers.
 */
final class PortlessMiniCluster extends MiniCluster {
  private static final String LOOPBACK = "127.0.0.1";

  private @Nullable WebMonitorEndpoint<DispatcherGateway> restEndpoint;

  PortlessMiniCluster(Configuration config, int slotCount) {
    super(
        new MiniClusterConfiguration.Builder()
            .setConfiguration(overrideNetworkOptions(config))
            .setNumTaskManagers(1)
            .setNumSlotsPerTaskManager(slotCount)
            .build());
  }

  private static Configuration overrideNetworkOptions(Configuration original) {
    Configuration config = new Configuration(original);
    config.set(JobManagerOptions.BIND_HOST, LOOPBACK);
    config.set(TaskManagerOptions.BIND_HOST, LOOPBACK);
    config.set(TaskManagerOptions.HOST, LOOPBACK);
    config.set(RestOptions.ADDRESS, LOOPBACK);
    config.set(RestOptions.BIND_ADDRESS, LOOPBACK);
    config.set(RestOptions.BIND_PORT, "0");
    // The TaskManager would fetch offloaded task information from the BLOB server's socket.
    config.set(BlobServerOptions.OFFLOAD_MINSIZE, Integer.MAX_VALUE);
    return config;
  }

  @Override
  protected Collection<? extends DispatcherResourceManagerComponent>
      createDispatcherResourceManagerComponents(
          Configuration config,
          RpcServiceFactory rpcServiceFactory,
          BlobServer blobServer,
          HeartbeatServices heartbeatServices,
          DelegationTokenManager delegationTokenManager,
          MetricRegistry metricRegistry,
          MetricQueryServiceRetriever metricQueryServiceRetriever,
          FatalErrorHandler fatalErrorHandler)
          throws Exception {
    // This closes the socket. The dispatcher's calls go to the storage directory, which remains.
    blobServer.close();
    var components =
        super.createDispatcherResourceManagerComponents(
            config,
            rpcServiceFactory,
            blobServer,
            heartbeatServices,
            delegationTokenManager,
            metricRegistry,
            metricQueryServiceRetriever,
            fatalErrorHandler);
    Objects.requireNonNull(restEndpoint).close();
    return components;
  }

  @Override
  protected DispatcherResourceManagerComponentFactory
      createDispatcherResourceManagerComponentFactory() {
    RestEndpointFactory<DispatcherGateway> restEndpointFactory = this::createEmptyRestEndpoint;
    return new DefaultDispatcherResourceManagerComponentFactory(
        DefaultDispatcherRunnerFactory.createSessionRunner(SessionDispatcherFactory.INSTANCE),
        StandaloneResourceManagerFactory.getInstance(),
        restEndpointFactory);
  }

  private WebMonitorEndpoint<DispatcherGateway> createEmptyRestEndpoint(
      Configuration config,
      LeaderGatewayRetriever<DispatcherGateway> dispatcherRetriever,
      LeaderGatewayRetriever<ResourceManagerGateway> resourceManagerRetriever,
      TransientBlobService blobService,
      ScheduledExecutorService executor,
      MetricFetcher metricFetcher,
      LeaderElection election,
      FatalErrorHandler errorHandler)
      throws Exception {
    RestHandlerConfiguration handlerConfig = RestHandlerConfiguration.fromConfiguration(config);
    restEndpoint =
        new DispatcherRestEndpoint(
            dispatcherRetriever,
            config,
            handlerConfig,
            resourceManagerRetriever,
            blobService,
            executor,
            metricFetcher,
            election,
            RestEndpointFactory.createExecutionGraphCache(handlerConfig),
            errorHandler) {
          @Override
          protected List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>>
              initializeHandlers(CompletableFuture<String> localAddress) {
            return new ArrayList<>();
          }
        };
    return restEndpoint;
  }

  /** Returns the execution graph together with the exception history. */
  CompletableFuture<ExecutionGraphInfo> requestExecutionGraphInfo(JobID jobId) {
    return getDispatcherGatewayFuture()
        .thenCompose(gateway -> gateway.requestExecutionGraphInfo(jobId, RpcUtils.INF_TIMEOUT));
  }
}
