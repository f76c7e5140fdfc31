package org.jdapl.internal.common.device;

import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;

/** What an adapter gives its device. */
public record DeviceContext(Settings settings, Log log, Device.Listener listener) {}
