/**
 * The {@code doctor} command, which checks the host's RDMA set-up and moves data on each usable entry. Of the tools, it
 * may use {@code cli}, {@code pair} and {@code dtest.common}. Start at {@code CheckRunner}.
 */
@NullMarked
package org.jdapl.tools.doctor;

import org.jspecify.annotations.NullMarked;
