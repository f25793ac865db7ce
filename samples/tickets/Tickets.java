import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A box office with one planted fault at a time, and the customers who load it.
 *
 * <pre>
 * java Tickets serve healthy|monitor|lock|pool|gc|pinned
 * java Tickets customers SECONDS
 * </pre>
 */
public final class Tickets {
    private static final int PORT = 18461;
    private static final int CUSTOMERS = 12;
    private static final List<String> ROUTES = List.of("seats", "buy");

    private enum Fault { HEALTHY, MONITOR, LOCK, POOL, GC, PINNED }

    private static final class SeatMap {
        private int views;
    }

    private static final class Order {
        private boolean paid;
    }

    private record Offer(int seat, Offer next) {}

    private record Visit(String route, double millis) {}

    private final Fault fault;
    private final SeatMap seatMap = new SeatMap();
    private final ReentrantLock till = new ReentrantLock();
    private final Offer[] offers = new Offer[200];
    private final AtomicInteger offersMade = new AtomicInteger();
    private int sold;

    private Tickets(Fault fault) {
        this.fault = fault;
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 2 && args[0].equals("serve")) {
            new Tickets(Fault.valueOf(args[1].toUpperCase(Locale.ROOT))).serve();
        } else if (args.length == 2 && args[0].equals("customers")) {
            customers(Integer.parseInt(args[1]));
        } else {
            System.err.println("usage: Tickets serve FAULT | Tickets customers SECONDS");
            System.exit(2);
        }
    }

    private void serve() throws IOException {
        // Without this, a response's body waits 40 ms for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", PORT), 0);
        server.createContext("/seats", exchange -> answer(exchange, this::seats));
        server.createContext("/buy", exchange -> answer(exchange, this::buy));
        server.setExecutor(switch (fault) {
            case PINNED -> Executors.newVirtualThreadPerTaskExecutor();
            case POOL -> Executors.newFixedThreadPool(2);
            default -> Executors.newFixedThreadPool(CUSTOMERS);
        });
        server.start();
    }

    private static void answer(HttpExchange exchange, Callable<String> route) throws IOException {
        try (exchange) {
            byte[] body = route.call().getBytes("UTF-8");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        } catch (Exception cause) {
            throw new IOException(cause);
        }
    }

    private String seats() throws InterruptedException {
        if (fault == Fault.GC) {
            keepOffers();
        }
        if (fault != Fault.MONITOR) {
            askVenue();
        }
        synchronized (seatMap) {
            if (fault == Fault.MONITOR) {
                askVenue();
            }
            return "view " + ++seatMap.views;
        }
    }

    private String buy() throws InterruptedException {
        Order order = new Order();
        if (fault == Fault.PINNED) {
            // Nobody else wants this monitor, but before JDK 24 it ties the thread to its carrier.
            synchronized (order) {
                charge(order);
            }
        } else if (fault != Fault.LOCK) {
            charge(order);
        }
        till.lock();
        try {
            if (!order.paid) {
                charge(order);
            }
            return "ticket " + ++sold;
        } finally {
            till.unlock();
        }
    }

    /** The offers outlive the young generation, so every collection has millions to trace. */
    private void keepOffers() {
        Offer list = null;
        for (int seat = 0; seat < 20_000; seat++) {
            list = new Offer(seat, list);
        }
        offers[offersMade.getAndIncrement() % offers.length] = list;
    }

    private static void askVenue() throws InterruptedException {
        Thread.sleep(ThreadLocalRandom.current().nextInt(14, 19));
    }

    private static void charge(Order order) throws InterruptedException {
        Thread.sleep(ThreadLocalRandom.current().nextInt(27, 34));
        order.paid = true;
    }

    /** Prints each route's count of requests, and their p50 and p99 in milliseconds. */
    private static void customers(int seconds) throws Exception {
        long deadline = System.nanoTime() + seconds * 1_000_000_000L;
        List<Future<List<Visit>>> customers = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(CUSTOMERS)) {
            for (int seed = 0; seed < CUSTOMERS; seed++) {
                Random random = new Random(seed);
                customers.add(threads.submit(() -> visitUntil(deadline, random)));
            }
        }
        List<Visit> visits = new ArrayList<>();
        for (Future<List<Visit>> customer : customers) {
            visits.addAll(customer.get());
        }
        for (String route : ROUTES) {
            double[] millis = visits.stream().filter(visit -> visit.route().equals(route))
                    .mapToDouble(Visit::millis).sorted().toArray();
            System.out.printf(Locale.ROOT, "%s\t%d\t%.1f\t%.1f%n", route, millis.length,
                    millis[millis.length / 2], millis[millis.length * 99 / 100]);
        }
    }

    private static List<Visit> visitUntil(long deadline, Random random)
            throws IOException, InterruptedException {
        List<Visit> visits = new ArrayList<>();
        while (System.nanoTime() < deadline) {
            Thread.sleep(random.nextInt(80));
            String route = ROUTES.get(random.nextInt(ROUTES.size()));
            URL url = URI.create("http://127.0.0.1:" + PORT + "/" + route).toURL();
            long start = System.nanoTime();
            try (var body = url.openStream()) {
                body.readAllBytes();
            }
            visits.add(new Visit(route, (System.nanoTime() - start) / 1e6));
        }
        return visits;
    }
}
