//! What the editor asks of the system's window and of the graphics card.

use std::sync::Arc;

use eframe::egui_wgpu::WgpuSetup;

pub fn options() -> eframe::NativeOptions {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([900.0, 540.0])
        .with_drag_and_drop(true);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    allow_any_width(&mut options.wgpu_options.wgpu_setup);
    // winit's menu takes Cmd+Q and ends the process with no request to close, and so no question.
    // Without the menu the key reaches the editor like any other.
    #[cfg(target_os = "macos")]
    {
        use winit::platform::macos::EventLoopBuilderExtMacOS;
        options.event_loop_builder = Some(Box::new(|builder| {
            builder.with_default_menu(false);
        }));
    }
    options
}

/// Asks for the largest pictures that the card can draw. egui asks for 8,192 pixels whatever it is.
pub fn allow_any_width(setup: &mut WgpuSetup) {
    if let WgpuSetup::CreateNew(setup) = setup {
        let usual = setup.device_descriptor.clone();
        setup.device_descriptor = Arc::new(move |adapter| {
            let mut descriptor = usual(adapter);
            descriptor.required_limits.max_texture_dimension_2d =
                adapter.limits().max_texture_dimension_2d;
            descriptor
        });
    }
}
