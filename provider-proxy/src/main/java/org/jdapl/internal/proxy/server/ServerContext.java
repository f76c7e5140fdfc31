package org.jdapl.internal.proxy.server;

import java.util.function.Consumer;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;

/**
 * What all sessions of a proxy share.
 *
 * @param log takes a line, on any thread, when a client comes or goes
 */
record ServerContext(ProxyOptions options, Settings settings, ProcessQuota quota, Consumer<String> log) {}
