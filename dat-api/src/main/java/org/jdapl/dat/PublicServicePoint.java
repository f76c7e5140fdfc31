package org.jdapl.dat;

/** A listener that takes any number of requests (C's PSP). Closing it is {@code dat_psp_free}. */
public interface PublicServicePoint extends ServicePoint {}
