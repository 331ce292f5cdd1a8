// A ticker on the C++ library: a third of each period in a sleep, a future and a condition.
#include <condition_variable>
#include <future>
#include <thread>

#include "ticker.h"

using namespace std::chrono_literals;

static auto due = std::chrono::steady_clock::now();

int main()
{
    std::mutex mutex;
    std::condition_variable condition;
    std::unique_lock<std::mutex> lock(mutex);

    bus = open_on("can0");
    std::thread([] {
        while (answer(0)) {
        }
    }).detach();
    for (;; tick()) {
        auto slept = std::async(std::launch::async, [] { std::this_thread::sleep_for(60ms); });

        CHECK(slept.wait_for(30ms) == std::future_status::timeout);
        slept.get();
        CHECK(condition.wait_until(lock, due += 100ms) == std::cv_status::timeout);
    }
}
